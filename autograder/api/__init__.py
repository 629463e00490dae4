"""One function for each command. The command line and the web app are front ends to these."""

"""What an output directory shows: grades.csv, the staff's pages, and each student's feedback."""

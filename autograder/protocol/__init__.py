"""Messages, codecs and the channel between a judge and a worker.

Plain data crosses by value. Every other object stays in its process, behind a proxy. A decoder
trusts nothing that it receives, and no pickle crosses.
"""

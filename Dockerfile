FROM python:3.15-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
# Where the kernel has no Landlock, workers run as another user. A bind mount may ignore file
# modes, so it is mounted below a directory that only root can enter.
RUN pip install --no-cache-dir /source \
    && rm -rf /source \
    && chmod 700 /usr/local/lib/python3.15/site-packages/autograder/bundled/reference \
    && install -d -m 700 /private

WORKDIR /private/work
ENTRYPOINT ["autograder"]

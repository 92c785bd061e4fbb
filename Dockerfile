# Confined grading on a Mac or Windows. docs/confinement.md has the commands.
# The image holds the solutions: never push it.
FROM python:3.13-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

# Installed in place, so that it grades with the data that you downloaded. Any user may run it.
COPY . /opt/course
RUN pip install --no-cache-dir -c /opt/course/constraints.txt -e /opt/course \
    && python -m compileall -q /opt/course/autograder \
    && chmod -R a+rX /opt/course

# The user that `docker run --user` names has no home here.
ENV HOME=/tmp
ENTRYPOINT ["autograder"]

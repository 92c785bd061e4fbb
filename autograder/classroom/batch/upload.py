"""Grading one upload, in whichever process it is given to."""

from autograder.classroom.batch.job import Job, grader_digest
from autograder.classroom.batch.record import Outcome, Record, make_record, without_score
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.grading.grader import Grader
from autograder.grading.preparing import prepare, require_confinement
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from autograder.submission.reading import Files


class UploadGrader:
    """Keeps the fork server and the reference's values from one upload to the next."""

    def __init__(self, job: Job) -> None:
        self.job, course = job, Course.find(job.course)
        self.assignment = Assignment(course, job.name, job.data)
        if grader_digest(course, job.name, self.assignment.data.files) != job.grader_digest:
            raise Refused(
                "A worker has another version of the grader, the course, the data, Python or "
                "numpy than this run began with. Install the same everywhere, and run it again."
            )
        self.grader = self.start()
        try:
            require_confinement(self.grader.launcher)
            self.grader.grade(locate(self.assignment, {}))  # unsound checks stop the whole run
        except BaseException:
            self.close()
            raise

    def start(self) -> Grader:
        private = [*self.assignment.course.private_paths, *self.job.private]
        launcher = Launcher(private, self.job.trusted)
        launcher.expect(self.assignment.reference_files.values(), many_pictures=True)
        return Grader(launcher, self.assignment, pictures=True)

    def grade(self, files: Files) -> Record:
        """A fault that one upload brings out costs only that upload's result."""
        try:
            submission = prepare(self.grader.launcher, self.assignment, files)
            record = make_record(self.assignment, submission, self.grader.grade(submission))
        except Refused as refusal:
            return without_score(Outcome.REFUSED, str(refusal))
        except Exception as error:
            record = without_score(Outcome.FAULT, f"{type(error).__name__}: {error}")
        if record.summary.outcome is Outcome.FAULT:  # the fork server may be what broke
            self.close()
            self.grader = self.start()
        return record

    def close(self) -> None:
        self.grader.launcher.close()

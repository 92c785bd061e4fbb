"""One try at one check: it makes the calls, and gathers the evidence."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from autograder.checks.calls import Call, show
from autograder.checks.verdicts import Explained, NotStarted, Unloadable
from autograder.course.stubs import PLACEHOLDER
from autograder.course.suite import Check
from autograder.errors import GraderFault, Refused
from autograder.evidence.observations import Compare, Evidence, Expectation, Observation, Shortfall
from autograder.feedback.failures import explain, explain_loading
from autograder.grading.parts import Parts
from autograder.grading.program import StandIns
from autograder.loading.functions import functions_in
from autograder.result import Status
from autograder.sandbox import wire
from autograder.sandbox.connection import Failure, Reply
from autograder.sandbox.values import File, Handle, Opaque
from autograder.submission.notebooks import place_of
from autograder.text import decode

Accepted = Callable[[Call], Iterator[Any]]


class Stopped(AssertionError):
    """A case has run past a limit, so the check makes no more calls."""


class Made:
    """Stands for an object in the child. Its methods can be called, and its attributes read."""

    def __init__(self, run: "CheckRun", call: Call, handle: Handle) -> None:
        self._run, self._so_far, self._handle = run, call, handle

    def __getattr__(self, name: str) -> Any:
        def method(*arguments: Any) -> Any:
            self._so_far = self._so_far.method(name, *arguments)
            return self._run.request("call", self._so_far, handle=self._handle).value

        if name.startswith("__"):
            raise AttributeError(name)
        value = self._run.request("call", self._so_far.attribute(name), handle=self._handle).value
        return method if callable(value) else value


class CheckRun:
    def __init__(self, check: Check, parts: Parts, stand_ins: StandIns | None = None) -> None:
        self.check, self.parts, self.stand_ins = check, parts, stand_ins
        self.program, self.target = parts.students, check.target
        self.keeps = 0.0  # what a failure would leave just now
        self.figure: Call | None = None  # the last call that was to give one
        self.suspicions: dict[str, Callable[[], bool]] = {}
        self.wrong_answers: dict[str, Any] = {}
        self._shortfalls: list[Shortfall] = []
        self._observations: list[Observation] = []
        self._excused: list[Observation] = []
        self._unfinished: list[Observation] = []
        self._seeds = iter([check.seed])  # for the first call only: the later ones go on from there
        self._last_reply = Reply()
        self._written_call: Callable[[], str] | None = None

    def evidence_from(
        self, run_test: Callable[[], None], failed_parts: tuple[str, ...]
    ) -> Evidence:
        try:
            run_test()
        except NotStarted as reason:
            return Evidence(self.check, Status.NOT_STARTED, str(reason))
        except AssertionError as error:
            self.fall_short(error)
        except (GraderFault, Refused):
            raise
        except Exception as error:
            if all(each.keeps for each in self._shortfalls):
                raise
            self.fall_short(AssertionError(error))  # it took a failed case for granted
        shortfalls, observations = tuple(self._shortfalls), tuple(self._observations)
        return Evidence(
            self.check,
            Status.FAILED if shortfalls else Status.PASSED,
            shortfalls=shortfalls,
            observations=observations,
            excused=tuple(self._excused),
            unfinished=tuple(self._unfinished),
            wrong_answers=self.wrong_answers,
            failed_parts=failed_parts,
            # Last, as a test of a suspicion may make calls of its own.
            suspicions={
                name: bool(shortfalls) and self._confirms(shows)
                for name, shows in list(self.suspicions.items())
            },
        )

    def fall_short(self, error: AssertionError) -> None:
        shortfall = Shortfall(self.keeps, None, error, self._last_reply, self._written_call)
        self._shortfalls.append(shortfall)

    def try_cases(self, calls: list[Call], compare: Compare, accepted: Accepted) -> None:
        """The check goes on after a failed case, as only all of them tell how much is right."""
        if not calls:
            raise ValueError("a check needs at least one case")
        self._load()
        expectation = Expectation(self.target, compare, accepted)
        self._written_call, seen = None, []
        for call in calls:
            if self._unfinished:
                untried = Reply(failure=Failure("untried", fatal=True))
                self._unfinished.append(expectation.judge(call, untried))
                continue
            reply = self.program.call(
                self.target, call, self.stand_ins, seed=next(self._seeds, None)
            )
            self._require_started(reply)
            seen.append(case := expectation.judge(call, reply))
            if reply.failure and reply.failure.is_costly:
                self._unfinished.append(case)
        failed = [case for case in seen if case.is_wrong]
        may_be_excused = self.check.hidden and not self.stand_ins
        if failed and may_be_excused and self.parts.are_to_blame(self.target, seen):
            self._excused += seen
            return
        self._observations += [case for case in seen if case not in self._unfinished]
        self._shortfalls += [Shortfall(self.keeps, case, reply=case.reply) for case in failed[:1]]
        if seen and seen[-1] in self._unfinished:  # which no slip excuses
            self._shortfalls.append(Shortfall(0, seen[-1], reply=seen[-1].reply))

    def request(self, action: str, call: Call, **options: Any) -> Reply:
        """One call, which has to end with a value."""
        reply = self._call(call, action=action, **options)
        if isinstance(handle := reply.value, Handle):
            is_object = options.get("hold")
            reply.value = (
                Made(self, call, handle) if is_object else partial(self._again, call, handle)
            )
        return self._accept(reply, partial(call.written, self.target))

    def require_error(self, name: str, call: Call) -> None:
        reply, written = self._call(call), partial(call.written, self.target)
        if reply.failure and name in reply.failure.bases:
            self._written_call = lambda: f"{written()}\n  raised: {name}"
            return
        self._accept(reply, lambda: f"{written()}\n  should raise: {name}")
        raise AssertionError(f"it should raise {name}.")

    def _call(self, call: Call, **options: Any) -> Reply:
        if self._unfinished:
            raise Stopped
        self._load()
        seed = next(self._seeds, None)
        reply = self.program.call(self.target, call, self.stand_ins, seed=seed, **options)
        value, written = reply.value, partial(call.written, self.target)
        if times := options.get("times"):
            self._written_call = lambda: f"{times:,} calls of {written()}"
        elif isinstance(value, Handle) and "." in self.target:
            self._written_call = written  # it is the object
        else:
            self._written_call = lambda: f"{written()}\n  returned: {show(value, 120)}"
        return reply

    def script(self, arguments: tuple[Any, ...], files: dict[str, bytes]) -> Reply:
        self.content(self.target)
        command = " ".join(["python", self.target, *(show(a).strip('"') for a in arguments)])
        self._written_call = lambda: command
        packed = wire.encode([a if isinstance(a, File) else str(a) for a in arguments])
        reply = self.program.script(self.target, packed, files, self.stand_ins)
        return self._accept(reply, self._written_call)

    def content(self, name: str) -> bytes:
        submission = self.program.submission
        if name in submission.ambiguous:
            candidates = " and ".join(submission.ambiguous[name][:5])
            raise Unloadable(f"{candidates} could each be {name}, and they differ. Keep one.")
        if (content := submission.content(name)) is None:
            is_made = name in self.program.manifest.outputs
            advice = " Running the assignment's scripts makes it." if is_made else ""
            raise NotStarted(f"Not started: there is no {name}.{advice}")
        return content

    def _confirms(self, shows: Callable[[], bool]) -> bool:
        failures = (each.reply.failure for each in self._shortfalls)
        try:
            return not any(each and each.is_costly for each in failures) and bool(shows())
        except Exception:  # the work is too far gone for the question to apply
            return False

    def _again(self, first: Call, handle: Handle, *arguments: Any) -> Any:
        return self.request("call", Call(first.arguments, arguments), handle=handle).value

    def _accept(self, reply: Reply, written: Callable[[], str]) -> Reply:
        self._last_reply, manifest = reply, self.program.manifest
        self._require_started(reply)
        if reply.failure:
            files = self.program.files_for(manifest.module_of.get(self.target, self.target))
            raise Explained(f"{written()}\n{explain(reply.failure, manifest, files)}")
        return reply

    def _require_started(self, reply: Reply) -> None:
        if isinstance(reply.value, Opaque) and reply.value.type_name == "ellipsis":
            raise NotStarted(f"Not started: {self.target} is still `...`.")
        if not (
            (failure := reply.failure) and failure.kind == "NotImplementedError" and failure.lines
        ):
            return
        manifest, content = self.program.manifest, self.program.submission.content
        file, line, function = failure.lines[-1]
        # A script with every stub still in it is not started, although its driver runs.
        stubs = (content(self.target) or b"").count(PLACEHOLDER.encode())
        graded = manifest.modules.get(self.target)
        is_all_stubs = graded is not None and stubs >= len(graded)
        parts = [part.rpartition(".")[2] for part in manifest.parts_of(self.target)]
        if "." in self.target and function in parts:  # the steps before it keep it from running
            source = decode(content(file := manifest.module_of[self.target]) or b"")
            own = functions_in(source).get(self.target)
            if own and PLACEHOLDER in source.split("\n")[own.last_line - 1]:
                line, function = own.last_line, self.target
        if function not in parts or is_all_stubs:
            place = place_of(file, content(file) or b"", line)
            raise NotStarted(f"Not started: {place} raises NotImplementedError.")

    def _load(self) -> None:
        module = self.program.manifest.module_of[self.target]
        self.content(module)
        if (reply := self.program.load(module, self.stand_ins)) and reply.failure:
            self._last_reply, files = reply, self.program.files_for(module)
            raise Unloadable(explain_loading(module, reply.failure, self.program.manifest, files))

"""Turns the events of Snakemake's interface for loggers into what a user needs to read."""

import logging
import os
import sys
import time
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from knnlab.workflow.runner import internals
from knnlab.workflow.terminal import ending
from knnlab.workflow.terminal.job_logs import JobLog, edge_warning
from knnlab.workflow.terminal.progress import Bar, Lines, Meter

LAUNCHER = "KNNLAB_LAUNCH"  # is in the command of each of our jobs
# Of Snakemake's own messages: the remarks that are shown, and the errors that name no cause.
STOPPING = "Terminating processes", "Will exit after"
REMARKS = *STOPPING, "Creating conda environment", "SLURM run ID"
BOILERPLATE = LAUNCHER, "Exiting because a job execution failed", "At least one job did not"


def attach(workflow: Any) -> None:
    """From the Snakefile, as a plugin would need a flag or a profile in every folder."""
    if internals.reports_jobs(workflow):
        internals.add_log_handler(workflow, Terminal(workflow))


class Terminal(logging.Handler):
    """If the user has asked for Snakemake's own output, this adds only what our jobs say."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self._workflow = workflow
        self._usual: logging.StreamHandler | None = None  # Snakemake's, once this has its place
        self._stream, self._progress = sys.stderr, Meter()
        self._began: float | None = None
        self._names: dict[int, str] = {}  # of the running jobs
        self._logs: dict[int, JobLog] = {}  # of our jobs
        self._said, self._on_edge = set[str](), set[str]()
        self._done = 0
        self._total: int | None = None  # until the run is planned
        self._has_failed = self._is_stopped = False

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:  # which --list, --lint and their like never are
                self._began = time.monotonic()
                if usual := internals.take_stream_handler(self._workflow):
                    self._usual, self._stream = usual, usual.stream
            case LogEvent.RUN_INFO:
                self._start(fields["stats"]["total"])
            case LogEvent.JOB_INFO:
                self._note_job(fields)
            case LogEvent.JOB_FINISHED:
                self._end_job(fields["job_id"])
            case LogEvent.PROGRESS:
                self._done, self._total = fields["done"], fields["total"]
                self._progress.advance(self._done, self._total)
            case LogEvent.JOB_ERROR:
                self._fail([fields], record)
            case LogEvent.GROUP_ERROR:
                self._fail(fields["job_error_info"], record)
            case _:
                self._note_message(record)

    def close(self) -> None:
        """Snakemake calls this however the run ends."""
        if self._began is not None:
            seconds, self._began = time.monotonic() - self._began, None
            self._progress.close()
            if self._on_edge:
                self._say(edge_warning(self._on_edge))
            if self._usual and self._total is not None:
                self._sum_up(seconds)
        super().close()

    def _start(self, total: int) -> None:
        self._total = total
        internals.announce_finished_jobs(self._workflow)
        if self._usual and internals.shows_progress(self._workflow):
            self._progress = (Bar if self._stream.isatty() else Lines)(total, self._stream)

    def _note_message(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        self._is_stopped |= text.startswith(STOPPING)
        self._has_failed |= record.levelno >= logging.ERROR
        if text.startswith("Nothing to be done"):
            self._total = 0
        is_serious = record.levelno >= logging.WARNING
        if text.startswith(REMARKS) or (is_serious and not any(b in text for b in BOILERPLATE)):
            self._pass_on(record)

    def _note_job(self, job: dict[str, Any]) -> None:
        self._names[job["jobid"]] = job["rule_name"]
        if LAUNCHER in (job["shellcmd"] or ""):
            self._logs[job["jobid"]] = log = JobLog(job["log"][0])
            self._names[job["jobid"]] = log.name
        self._progress.name(self._names.values())

    def _end_job(self, number: int) -> None:
        self._names.pop(number, None)
        self._progress.name(self._names.values())
        if log := self._logs.get(number):
            self._on_edge.update(log.on_edge())
            for message in log.messages():
                self._say(message)

    def _fail(self, jobs: list[dict[str, Any]], record: logging.LogRecord) -> None:
        """A cluster runs several jobs as a group, and does not say which of them failed."""
        for job in jobs:
            self._end_job(job["jobid"])
        if self._is_stopped:
            return
        self._has_failed = True
        logs = [self._logs[job["jobid"]] for job in jobs if job["jobid"] in self._logs]
        causes = {cause: log for log in logs if (cause := log.cause())}
        for cause, log in causes.items():
            self._say(cause, f"  Its log: {log.path}")
        if len(logs) < len(jobs):  # a rule of the user's own
            self._pass_on(record)
        elif not causes:
            self._say_abrupt(logs, jobs, vars(record).get("aux_logs", []))

    def _say_abrupt(self, logs: list[JobLog], jobs: list[dict[str, Any]], more: list[str]) -> None:
        """Ended by a signal, or by a cluster, whose own log and message then say why."""
        names = ", ".join(dict.fromkeys(log.name for log in logs))
        paths = [path for job in jobs for path in job["log"]] + more
        details = [*logs[0].last_lines(), jobs[0]["rule_msg"], f"See {', '.join(paths)}"]
        self._say(f"Error: {names} ended abruptly.", *(f"  {line}" for line in details if line))

    def _pass_on(self, record: logging.LogRecord) -> None:
        if self._usual:
            self._say(self._usual.format(record))

    def _say(self, message: str, *details: str) -> None:
        """Once, however many jobs say it."""
        if message not in self._said:
            self._said.add(message)
            tqdm.write("\n".join([message, *details]), self._stream)
            self._stream.flush()

    def _sum_up(self, seconds: float) -> None:
        log = f"Snakemake's log: {os.path.relpath(internals.log_file(self._workflow))}"
        jobs = f"{self._done} of {self._total} jobs done in {tqdm.format_interval(seconds)}"
        findings = []
        if not any(job.step == "verify" for job in self._logs.values()):  # which has its own
            findings = list(ending.lines(internals.current_files(self._workflow)))
        if self._total == 0:
            lines = ["Nothing to be done: all results are up to date.", *findings]
        elif self._done == self._total or not (self._has_failed or self._is_stopped):
            # With --until, Snakemake's total still counts the jobs that it leaves out.
            lines = [f"{jobs}. {log}", *findings]
        elif not self._is_stopped:
            lines = [*findings, f"\nThe run failed, with {jobs}. {log}"]
        else:
            lines = [f"The run was stopped, with {jobs}. The same command goes on from there."]
        print(*lines, sep="\n", file=self._stream, flush=True)

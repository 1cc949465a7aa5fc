"""All that knnlab uses of Snakemake beyond its language. An end-to-end test tries each use."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

Inputs = list[str | list[str]]


def main_folder(workflow: Any) -> Path:
    """Of the Snakefile that the user runs, which may include ours."""
    return Path(str(workflow.main_snakefile)).parent


def force_unless(workflow: Any, is_intact: Callable[[str, str, Inputs], bool]) -> None:
    """Have each rule ask about its job's first output, recipe and inputs as the job is planned."""

    def guard(rule: Any, recipe: Callable[[Any], str]) -> None:
        def check(wildcards: Any) -> list[str]:
            first = rule.output[0].apply_wildcards(dict(wildcards.items()))
            given = [item(wildcards) if callable(item) else item for item in inputs]
            if not is_intact(str(first), recipe(wildcards), given):
                workflow.dag.forcefiles.add(first)
            return []

        inputs = list(rule.input)
        rule.set_input(check)

    for rule in workflow.rules:
        if (recipe := getattr(rule.params.get("job"), "recipe", None)) and rule.output:
            guard(rule, recipe)


def lift_rate_limit(workflow: Any) -> None:
    """It is meant for clusters, and every finished job adds a timer that polls until the end."""
    if not workflow.non_local_exec:
        workflow.scheduler.job_rate_limiter = None


def shares_libraries(workflow: Any) -> bool:
    """Whether jobs use this Python's. Snakemake itself watches an environment that it deploys."""
    return not workflow.deployment_settings.deployment_method


def jobs_in_this_python(workflow: Any) -> int:
    """How many jobs will run here, and in no environment of their own."""
    if workflow.non_local_exec or not shares_libraries(workflow):
        return 0
    return len(list(workflow.dag.needrun_jobs()))


def is_module(workflow: Any) -> bool:
    """Whether the rules that are being read are another workflow's `module`."""
    return not workflow.modifier.is_main_snakefile()


def will_run(workflow: Any) -> bool:
    """Whether this process plans in order to start jobs."""
    return workflow.executor_plugin is not None and not workflow.dryrun and workflow.is_main_process


class _Yielding(str):
    def __bool__(self) -> bool:
        return False  # so Snakemake takes the next rule for its default, if there is one


def yield_default_target(workflow: Any) -> None:
    """As a module, leave the default to the first rule of the workflow that uses ours."""
    is_ours = workflow.default_target in {rule.name for rule in workflow.modifier.rules}
    if is_ours and is_module(workflow):
        workflow.default_target = _Yielding(workflow.default_target)


def or_default(workflow: Any, name: str, asked: Callable[[Any], object]) -> Callable[..., object]:
    """A rule's resource hides the profile's default, also from the jobs that do not ask for it."""
    default = workflow.resource_settings._parsed_default_resources.get(name)

    def resource(wildcards: Any, input: Any, attempt: int, threads: int, rulename: str) -> object:
        if (value := asked(wildcards)) is not None or default is None:
            return value
        given = {"input": input, "attempt": attempt, "threads": threads, "rulename": rulename}
        return default.evaluate(wildcards, **given, async_run=workflow.async_run).value

    return resource


def reports_jobs(workflow: Any) -> bool:
    """Whether this is the command that the user gave, and no dry run. A cluster starts others."""
    return workflow.is_main_process and not workflow.output_settings.dryrun


def add_log_handler(workflow: Any, handler: logging.Handler) -> None:
    """Unless it has one of that kind, as when ours is used as a module twice."""
    logger = workflow.logger_manager.logger
    if not any(isinstance(other, type(handler)) for other in logger.handlers):
        logger.handlers = [handler, *logger.handlers]


def take_stream_handler(workflow: Any) -> logging.StreamHandler | None:
    """Silence Snakemake's own output, unless the user has asked for it or for a plugin's."""
    asked = workflow.output_settings
    if asked.verbose or asked.printshellcmds or asked.debug_dag:
        return None
    for handler in workflow.logger_manager.logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(lambda _: False)
            return handler
    return None


def announce_finished_jobs(workflow: Any) -> None:
    """Under any --quiet the scheduler would not, and their warnings would be lost."""
    workflow.scheduler.print_progress = True


def shows_progress(workflow: Any) -> bool:
    return not {"ALL", "PROGRESS"} & {kind.name for kind in workflow.output_settings.quiet or ()}


def log_file(workflow: Any) -> str:
    return workflow.logger_manager.get_logfile()[-1]


def current_files(workflow: Any) -> list[str]:
    """The outputs of the jobs behind the targets that have finished, or had no need to run."""
    current = set(workflow.dag.jobs) - set(workflow.dag.needrun_jobs())
    return [str(file) for job in current for file in job.output]

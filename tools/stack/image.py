"""The image without Docker: the Dockerfile's own steps, with a folder in the place of its root."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from string import Template

from tools.servers.programs import output_of

ROOT = Path(__file__).parents[2]
# The folders that the Dockerfile makes.
OWN_FOLDERS = re.compile(r"/opt/conceptmine|/source")


def stages() -> list[list[tuple[str, str]]]:
    """The instructions after each FROM, as a keyword and the rest."""
    text = re.sub(r"(?m)^#.*\n", "", (ROOT / "deploy" / "Dockerfile").read_text()).replace("\\\n", " ")
    return [re.findall(r"(?m)^([A-Z]+) +(.+)", stage) for stage in re.split(r"(?m)^FROM .*", text)[1:]]


def entrypoint() -> list[str]:
    words: list[str] = json.loads(dict(stages()[-1])["ENTRYPOINT"])
    return words


def build(folder: Path) -> dict[str, str]:
    """Returns the image's environment. Of the first stage, only what the second copies is left."""
    building, final = stages()
    _run_stage(building, folder / "image")
    kept, environment = [], {"PATH": os.defpath}
    for keyword, rest in _under(folder / "image", final):
        if keyword == "COPY":
            _, source, target = rest.split()
            if source != target:
                raise ValueError("A virtual environment works only at the path where it was made.")
            kept.append(Path(source))
        elif keyword == "ENV":
            environment |= _variables(Template(rest).substitute(environment))
        elif keyword not in ("USER", "EXPOSE", "ENTRYPOINT", "CMD"):
            raise NotImplementedError(keyword)
    for made in list((folder / "image").iterdir()):
        if not any(path.is_relative_to(made) for path in kept):
            shutil.rmtree(made)
    return environment


def copy_context(target: Path) -> None:
    """What .dockerignore lets through. It leaves out all, names the exceptions, and prunes those."""
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    pruned = shutil.ignore_patterns(*(line.removeprefix("**/") for line in lines if line.startswith("**/")))
    for name in [line.removeprefix("!") for line in lines if line.startswith("!")]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=pruned)
        else:
            shutil.copy(ROOT / name, target)


def _run_stage(instructions: list[tuple[str, str]], root: Path) -> None:
    # The caller's variables tell pip where its packages are.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    environment.pop("PYTHONPATH", None)
    # Compiling every module would be most of the install's time, and few of them are imported.
    environment["PIP_COMPILE"] = "false"
    working = root
    for keyword, rest in _under(root, instructions):
        if keyword == "ARG":
            environment |= _variables(rest)
        elif keyword == "WORKDIR":
            working = Path(rest)
            working.mkdir(parents=True)
        elif (keyword, rest) == ("COPY", ". ."):
            copy_context(working)
        elif keyword == "RUN":
            output_of("sh", "-c", re.sub(r"^--mount=\S+", "", rest), cwd=working, env=environment)
        else:
            raise NotImplementedError(f"{keyword} {rest}")


def _under(root: Path, instructions: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(word, OWN_FOLDERS.sub(lambda found: f"{root}{found[0]}", rest)) for word, rest in instructions]


def _variables(assignments: str) -> dict[str, str]:
    return dict(word.split("=", 1) for word in shlex.split(assignments))

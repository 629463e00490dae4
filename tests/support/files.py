"""Building input files, and reading output files."""

import csv
import io
import json
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def write_files(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def replace_in_file(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def build_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(name, text, compression="gz"):
    member = tarfile.TarInfo(name)
    member.size = len(text)
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{compression}") as archive:
        archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def build_notebook(*sources, outputs=(), markdown=None):
    code = {"cell_type": "code", "metadata": {}, "outputs": list(outputs), "execution_count": None}
    cells = [{**code, "id": f"c{index}", "source": source} for index, source in enumerate(sources)]
    if markdown:
        cells.append({"cell_type": "markdown", "id": "m", "metadata": {}, "source": markdown})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def read_grades(output_directory):
    return read_rows(output_directory / "grades.csv")


def read_results(output_directory, student):
    return (output_directory / "students" / student / "results.json").read_text(encoding="utf-8")

"""The size of a report with many structures, and how soon it opens: python benchmarks/report.py RUN [COUNT]

The crystals of a finished run are repeated, each with other digits, so that copies do not compress.
It needs chromium on PATH. The targets, for 10,000 structures, are 20 MB and 3 s.
It also times `closepack describe` on 1,000 of the run's CIFs, for which the target is 10 CPU s.
"""

import itertools
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from closepack.formats.tables import write_csv
from closepack.landscape.landscape import read_landscape, write_landscape
from closepack.report.page import page_parts, write_page
from closepack.report.work import Work


def enlarge(folder, count):
    rng = np.random.default_rng(0)
    full, table = read_landscape([folder / "work/landscape.npz"]), pd.read_csv(folder / "landscape.csv")
    rows = np.arange(count) % len(table)
    full, table = full[rows], table.iloc[rows].reset_index(drop=True)
    copies = table.index >= rows.max() + 1
    table["rank"] = table.index + 1
    table.loc[copies, "id"] = [f"s{number:011x}" for number in rng.integers(16**11, size=copies.sum())]
    table.loc[copies, "density_g_cm3"] += rng.normal(0, 0.01, copies.sum())
    digits = iter(rng.integers(10**10, size=sum(one.cif.count(".") for one in full.crystals)).tolist())
    full.crystals[:] = [
        replace(one, cif=re.sub(r"(?<=\.\d\d)\d{10}", lambda _: f"{next(digits):010}", one.cif))
        for one in full.crystals
    ]
    write_csv(folder / "landscape.csv", table)
    write_landscape(folder / "work/landscape.npz", full)
    return table["id"].iloc[-1]


def browser_cpu():
    """Sum the CPU time of all the browser's processes, which other work on the machine does not stretch."""
    processes = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
    return sum(sum(each.cpu_times()[:4]) for each in processes)


def describing_cpu(run):
    files = itertools.islice(itertools.cycle(sorted(Path(run).glob("structures/*.cif"))), 1000)
    before = sum(psutil.Process().cpu_times()[2:4])
    subprocess.run([sys.executable, "-m", "closepack", "describe", *files], check=True, capture_output=True)
    return sum(psutil.Process().cpu_times()[2:4]) - before


def main(run, count=10_000):
    print(f"1,000 crystals described in {describing_cpu(run):.1f} CPU s")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = shutil.copytree(run, Path(scratch) / "run", ignore=shutil.ignore_patterns("dft", ".*"))
        last = enlarge(folder, int(count))
        patterns = "compound.json", "search/*", "dense.npz", "relax_screened/*", "relax/*", "landscape.npz"
        patterns += "anchor_again.json", "shortlist.npz"
        work = Work(*(sorted((folder / "work").glob(pattern)) for pattern in patterns))
        start = time.process_time()
        write_page(folder, page_parts(folder, work))
        report = folder / "report.html"
        print(f"written in {time.process_time() - start:.1f} CPU s: {report.stat().st_size / 1e6:.1f} MB")

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            with browser.new_context(offline=True) as context:
                page = context.new_page()
                start, cpu = time.perf_counter(), browser_cpu()
                page.goto(report.as_uri())
                page.wait_for_selector("#cell[data-id]")
                page.wait_for_selector(f'circle[data-id="{last}"]', state="attached")
                wall, cpu = time.perf_counter() - start, browser_cpu() - cpu
                print(f"every point and the first crystal shown after {wall:.1f} s, and {cpu:.1f} CPU s")


if __name__ == "__main__":
    main(*sys.argv[1:])

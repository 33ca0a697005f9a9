import asyncio

import pytest

from taintcrawl.crawling.lanes import run_in_lanes


def load(ids):
    return {each: each for each in ids if each != 7}  # 7 was deleted meanwhile


def test_a_stuck_or_huge_host_starves_nobody():
    async def scenario():
        done, others_finished = [], asyncio.Event()

        async def work(job):
            if job >= 1000:
                await others_finished.wait()
            done.append(job)
            if len(done) == 19:
                others_finished.set()

        hosts = {"huge": range(1000, 1100), **{f"small{n}": [n] for n in range(20)}}
        await asyncio.wait_for(run_in_lanes(hosts, load, work, total=6, per_host=4), 30)
        return done

    assert sorted(asyncio.run(scenario())) == [*range(7), *range(8, 20), *range(1000, 1100)]


def test_a_failure_ends_the_run():
    async def work(job):
        await asyncio.sleep(100 if job else 0)
        raise LookupError

    with pytest.raises(LookupError):
        asyncio.run(run_in_lanes({"a": [0, 1]}, load, work, total=2, per_host=2))

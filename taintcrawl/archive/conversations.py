"""Threads in which weblogs answer each other."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from taintcrawl.archive.posts import DAY, Post, Posts
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.records import iso_time

# A weblog's own day may begin and end so much before and after that of UTC.
_EARLIEST_START, _LATEST_END = 14 * 3600, 12 * 3600


@dataclass(frozen=True, slots=True)
class Node:
    url: str
    site: str
    title: str
    published: str
    dated: bool  # False if `published` is only when it was first fetched
    local: str  # the same time by the weblog's own clock, with no zone


@dataclass(frozen=True, slots=True)
class Conversation:
    title: str
    posts: list[str]  # in order of time
    sites: list[str]  # in the order in which they joined
    turns: int
    started: str
    latest: str
    nodes: list[Node]  # the posts again, in full
    links: list[tuple[int, int]]  # from one post to another, by their places in `posts`


@dataclass(frozen=True, slots=True)
class Findings:
    conversations: list[Conversation]
    posts: int
    malformed_links: int


def find_conversations(posts: Posts) -> Findings:
    """Ranked by the number of sites, then of turns, then by the latest post.

    Only a link between two sites joins posts: links to its own past would make a whole weblog one thread.
    """
    targets: dict[str, list[str]] = {}
    neighbours: defaultdict[str, list[str]] = defaultdict(list)
    for name, post in posts.by_name.items():
        targets[name] = [
            found for found in dict.fromkeys(map(posts.find, post.links)) if found and found != name
        ]
        for target in targets[name]:
            if posts.by_name[target].site != post.site:
                neighbours[name].append(target)
                neighbours[target].append(name)
    found = [_describe(posts, members, targets) for members in _components(neighbours)]
    found.sort(key=lambda each: (len(each.sites), each.turns, each.latest, each.posts[0]), reverse=True)
    return Findings(found, len(posts.by_name), sum(len(post.malformed) for post in posts.by_name.values()))


def check_pair(pair: Sequence[str], sites: Collection[str]) -> None:
    for name in pair:
        if name not in sites:
            raise NotFoundError(f"there is no site {name!r}; `taintcrawl site list` lists them")
    if pair and (len(pair) != 2 or pair[0] == pair[1]):
        raise TaintcrawlError("name two different sites")


def between(conversations: Sequence[Conversation], pair: Sequence[str]) -> list[Conversation]:
    """Those in which both sites take part. With no pair, all."""
    return [each for each in conversations if all(site in each.sites for site in pair)]


def _components(neighbours: dict[str, list[str]]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for first in neighbours:
        if first not in seen:
            seen.add(first)
            members = [first]
            for member in members:
                new = set(neighbours[member]) - seen
                seen |= new
                members += new
            yield members


def _describe(posts: Posts, members: list[str], targets: dict[str, list[str]]) -> Conversation:
    order = _in_order(posts, members, targets)
    places = {name: place for place, name in enumerate(order)}
    nodes = [
        Node(
            post.url,
            post.site,
            post.title,
            iso_time(post.time),
            post.published is not None,
            iso_time(post.time + post.zone).removesuffix("Z"),
        )
        for post in map(posts.by_name.__getitem__, order)
    ]
    links = sorted((places[name], places[to]) for name in order for to in targets[name] if to in places)
    # The longest chain of answers, each to an earlier post on another site.
    turns = [0] * len(order)
    for later, earlier in links:
        if earlier < later and nodes[later].site != nodes[earlier].site:
            turns[later] = max(turns[later], turns[earlier] + 1)
    return Conversation(
        title=nodes[0].title or nodes[0].url,
        posts=[node.url for node in nodes],
        sites=list(dict.fromkeys(node.site for node in nodes)),
        turns=max(*turns, 1),
        started=min(node.published for node in nodes),
        latest=max(node.published for node in nodes),
        nodes=nodes,
        links=links,
    )


def _in_order(posts: Posts, members: list[str], targets: dict[str, list[str]]) -> list[str]:
    """By time. Many weblogs give only the day, and within it an answer comes after what it answers."""
    targets = {
        name: [to for to in targets[name] if not _is_update(posts, name, to, targets)] for name in members
    }
    times = _earliest_times(posts, members, targets)
    by_time: defaultdict[float, set[str]] = defaultdict(set)
    for name in members:
        by_time[times[name]].add(name)
    order = []
    for _, unvisited in sorted(by_time.items()):
        stack = [(name, False) for name in sorted(unvisited, reverse=True)]
        while stack:
            name, is_ready = stack.pop()
            if is_ready:
                order.append(name)
            elif name in unvisited:
                unvisited.remove(name)
                stack += [(name, True), *((to, False) for to in targets[name] if to in unvisited)]
    return order


def _is_update(posts: Posts, name: str, to: str, targets: dict[str, list[str]]) -> bool:
    """Of two posts that link to each other, the first one's link was added later, and is no answer."""

    def age(post: Post) -> tuple[float, bool, float]:
        return (post.time + post.zone) // DAY, not post.has_only_a_day, post.first_seen

    return name in targets[to] and age(posts.by_name[name]) < age(posts.by_name[to])


def _earliest_times(posts: Posts, members: list[str], targets: dict[str, list[str]]) -> dict[str, float]:
    """A post that is dated by its day alone came after what it links to that day, and before its answers."""
    post = posts.by_name
    times = {name: post[name].time for name in members}
    answers: defaultdict[str, list[str]] = defaultdict(list)
    for name in members:
        for target in filter(times.__contains__, targets[name]):
            if not post[target].has_only_a_day:
                answers[target] += [name] * post[name].has_only_a_day
            elif post[name].has_only_a_day:
                answers[target] += [name] * (post[name].time == post[target].time)
            elif post[name].time >= post[target].time - _EARLIEST_START:
                times[target] = min(times[target], times[name])
    for first in sorted(members, key=times.__getitem__, reverse=True):
        waiting = [first]
        for name in waiting:
            for answer in answers.pop(name, ()):
                if times[answer] < times[name] < post[answer].time + DAY + _LATEST_END:
                    times[answer] = times[name]
                    waiting.append(answer)
    return times

"""The inventory plugin that play.go puts into one of Ansible's programs for one run.

It gives Ansible the inventory as it was read, asks which hosts to leave out, and tells how far each
host got. It decides nothing. A callback would not do: it is not told of the hosts that
any_errors_fatal stops, and Ansible goes on when one fails.
"""

import json
import os
import signal
import sys
import threading

try:
    from ansible import constants as C
    from ansible import context
    from ansible.errors import AnsibleError
    from ansible.executor.play_iterator import IteratingStates, PlayIterator
    from ansible.executor.playbook_executor import PlaybookExecutor
    from ansible.executor.task_queue_manager import AnsibleEndPlay
    from ansible.playbook import Playbook
    from ansible.plugins.inventory import BaseInventoryPlugin
    from ansible.plugins.loader import inventory_loader
    from ansible.plugins.strategy import StrategyBase
    from ansible.template import Templar
    from ansible.utils.collection_loader import AnsibleCollectionConfig
    from ansible.utils.collection_loader._collection_finder import (
        _get_collection_name_from_path,
        _get_collection_playbook_path,
    )
    from ansible.utils.display import Display
    from ansible.vars.hostvars import HostVars

    sys.path.insert(0, os.path.dirname(__file__))
    from tf_connections import Connections
    sys.path.pop(0)
except ImportError as error:  # Ansible would pass over the plugin, and run on every host
    sys.exit(f"tf-inventory cannot follow this version of Ansible: {error}")

OPTIONS = ("check", "tags", "skip_tags", "start_at_task", "step", "listhosts", "listtasks", "listtags", "syntax", "subset")
HERE = os.path.dirname(__file__)
ORDERS, REPORTS = 3, 4  # pipes from and to tf-inventory, with one JSON value a line
orders = open(ORDERS, encoding="utf-8", closefd=False)
reports = open(REPORTS, "w", encoding="utf-8", closefd=False)


def report(**event):
    print(json.dumps(event, default=str), file=reports, flush=True)


def next_order():
    """tf-inventory closes the pipe to call the run off, and says why itself."""
    return json.loads(orders.readline() or sys.exit(1))


def end_with_tf_inventory():
    os.read(ORDERS, 1)
    os.kill(os.getpid(), signal.SIGINT)


def names(hosts):
    return [host.name for host in hosts]


def place(path):
    """Two links to one program are two inventories, but a folder is the same by any name."""
    return os.path.realpath(os.path.dirname(path)), os.path.basename(path)


class InventoryModule(BaseInventoryPlugin):
    """Stands in for the sources that would read the state again, so that what lies beside them still applies."""

    NAME = "tf_inventory"

    def verify_file(self, path):
        return place(path) in map(place, handover["sources"])

    def parse(self, inventory, loader, path, cache=True):
        def write():
            with open(os.path.join(HERE, "pipe"), "w", encoding="utf-8") as pipe:
                pipe.write(handover["inventory"])

        threading.Thread(target=write, daemon=True).start()
        try:
            inventory_loader.get("script").parse(inventory, loader, os.path.join(HERE, "inventory"))
        except Exception as error:  # Ansible would go on without the hosts
            sys.exit(f"tf-inventory cannot hand the hosts to Ansible: {error}")
        handover["parsed"] = True


class Planner:
    """Reads the playbooks as --list-hosts does. That fills Ansible's caches, so it is done in a fork."""

    def __init__(self, executor):
        self.inventory, self.loader, self.variables = executor._inventory, executor._loader, executor._variable_manager
        self.warnings = []
        self.first_plays = {}  # by host: the first play that connects to it

    def plan(self):
        C.HOST_PATTERN_MISMATCH = "warning"
        Display().warning = lambda msg, *args, **kwargs: self.warnings.append(msg)
        Display().deprecated = lambda *args, **kwargs: None
        self.inventory.clear_caches()
        HostVars(inventory=self.inventory, variable_manager=self.variables, loader=self.loader)
        connections = Connections(self.inventory, self.loader, self.variables, is_question=bool(handover["basedir"]))
        playbooks = [self.playbook(name) for name in context.CLIARGS["args"]]
        wanted = [name for name in handover["wanted"] or [] if name in self.first_plays]
        return {
            "options": {name: context.CLIARGS[name] for name in OPTIONS},
            "playbooks": playbooks,
            "groups": list(self.inventory.groups),
            "hosts": list(self.inventory.hosts),
            "connections": {name: connections.describe(name, *self.first_plays[name]) for name in wanted},
        }

    def playbook(self, name):
        _, path, collection = _get_collection_playbook_path(name) or (None, name, _get_collection_name_from_path(name))
        AnsibleCollectionConfig.default_collection = collection
        playbook = Playbook.load(path, variable_manager=self.variables, loader=self.loader)
        basedir = handover["basedir"] if place(name) == place(os.path.join(HERE, "question.yml")) else playbook._basedir
        return {"name": name, "plays": [self.play(play, basedir) for play in playbook.get_plays()]}

    def play(self, play, basedir):
        basedir = play._included_path or basedir
        self.loader.set_basedir(basedir)
        written = str(play.hosts)
        found = {"name": play.get_name(), "pattern": written, "templated": "{{" in written or "{%" in written}
        self.warnings.clear()
        try:
            pattern = self.pattern(play, found["templated"])
            found["pattern"] = pattern if isinstance(pattern, str) else ",".join(pattern)
        except Exception:  # it may come from a prompt or an earlier play; if not, Ansible will say so
            pattern, found["unknown"] = "all", True
        try:
            found["matches"] = len(self.inventory.get_hosts(pattern, ignore_limits=True))
        except AnsibleError as error:
            return dict(found, error=error.message)
        found["warnings"] = list(self.warnings)
        found["hosts"] = names(self.inventory.get_hosts(pattern))
        self.inventory.clear_caches()  # so that the next play is warned of too
        if play.connection != "local":
            for name in found["hosts"]:
                self.first_plays.setdefault(name, (play, basedir))
        return found

    def pattern(self, play, templated):
        pattern = play.hosts
        if templated:
            pattern = Templar(loader=self.loader, variables=self.variables.get_vars(play=play)).template(pattern)
        if "{{" in str(pattern):
            raise ValueError("a variable is undefined")
        return pattern


def report_plan(executor):
    """Ends the run, with Ansible's own message and status, if the playbooks cannot be read."""
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        try:
            report(plan=Planner(executor).plan())
        except AnsibleError:
            raise
        except Exception as error:
            raise AnsibleError(f"tf-inventory cannot follow this version of Ansible: {error!r}") from None
        os._exit(0)
    _, status = os.waitpid(child, 0)
    if status != 0:
        sys.exit(os.WEXITSTATUS(status) or 1)


def leave_out(inventory, left_out):
    """Does what --limit does, but keeps the user's own, localhost, and the hosts that a play adds."""
    get_hosts = inventory.get_hosts

    def limited(pattern="all", ignore_limits=False, *args, **kwargs):
        hosts = get_hosts(pattern, ignore_limits, *args, **kwargs)
        return hosts if ignore_limits else [host for host in hosts if host.name not in left_out]

    inventory.get_hosts = limited


class Follower:
    """Reports the start of each playbook and play, and the end of each batch of hosts."""

    def __init__(self, queue):
        self.queue, self.inventory = queue, queue.get_inventory()
        self.groups = dict(self.inventory.get_groups_dict())
        self.plays, self.current = [], None
        self.unreachable = set()  # also where ignore_unreachable lets the host go on
        self.endings = Endings()
        self.send_callback, queue.send_callback = queue.send_callback, self.on_event
        self.run, queue.run = queue.run, self.run_batch

    def on_event(self, event, *args, **kwargs):
        if event == "v2_playbook_on_start":
            self.plays = args[0].get_plays()
            report(playbook={"plays": len(self.plays)})
        elif event == "v2_playbook_on_play_start":
            self.start(args[0])
        elif event == "v2_runner_on_unreachable":
            self.unreachable.add(args[0]._host.name)
        return self.send_callback(event, *args, **kwargs)

    def start(self, play):
        """A batch announces a copy of its play, and a play with no host announces itself."""
        if play is not self.current and play in self.plays:
            self.current = play
            hosts = self.inventory.get_hosts(play.hosts, ignore_restrictions=True)
            report(play={"index": self.plays.index(play), "hosts": names(hosts)})

    def run_batch(self, play):
        self.start(play)
        hosts = names(self.inventory.get_hosts(play.hosts))
        self.endings.cut_short.clear()
        try:
            result = self.run(play=play)
        except AnsibleEndPlay as ending:
            self.end_batch(play, hosts, ending.result)
            raise
        self.end_batch(play, hosts, result)
        return result

    def end_batch(self, play, hosts, result):
        queue = self.queue
        if queue._terminated or result in (queue.RUN_ERROR, queue.RUN_UNKNOWN_ERROR):
            return
        report(batch={
            "hosts": hosts,
            "failed": [name for name in hosts if queue._stats.failures.get(name)],
            "unreachable": [name for name in hosts if name in self.unreachable or name in queue._unreachable_hosts],
            "stopped": [name for name in hosts if name in queue._failed_hosts],
            "cut_short": [name for name in hosts if name in self.endings.cut_short],
            "regrouped": self.inventory.get_groups_dict() != self.groups,
        })


class Endings:
    """Finds the hosts that another's end_play or end_batch stops before they would have stopped by themselves."""

    def __init__(self):
        self.cut_short, self.next_tasks = set(), {}
        get_next_task, execute_meta = PlayIterator.get_next_task_for_host, StrategyBase._execute_meta

        def note_next_task(iterator, host, *args, **kwargs):
            state, task = get_next_task(iterator, host, *args, **kwargs)
            self.next_tasks[host.name] = task
            return state, task

        def note_ending(strategy, task, play_context, iterator, target_host):
            results = execute_meta(strategy, task, play_context, iterator, target_host)
            ends_all = task.args.get("_raw_params") in ("end_play", "end_batch")
            if ends_all and iterator.get_state_for_host(target_host.name).run_state == IteratingStates.COMPLETE:
                others = [host for host in strategy.get_hosts_left(iterator) if host.name != target_host.name]
                self.cut_short.update(host.name for host in others if not self.would_end(strategy, task, iterator, host))
            return results

        PlayIterator.get_next_task_for_host, StrategyBase._execute_meta = note_next_task, note_ending

    def would_end(self, strategy, task, iterator, host):
        """Ansible tests the condition for the first host alone. Hosts that are not in step may be anywhere."""
        if not hasattr(strategy, "_get_next_task_lockstep"):
            return False
        next_task = self.next_tasks[host.name]
        if next_task is None or next_task._uuid != task._uuid:
            return next_task is None
        variables = strategy._variable_manager.get_vars(play=iterator._play, host=host, task=task)
        try:
            if hasattr(task, "_resolve_conditional"):  # since 2.19
                return task._resolve_conditional(task.when, variables)
            return task.evaluate_conditional(Templar(loader=strategy._loader, variables=variables), variables)
        except AnsibleError:
            return False


def run(executor):
    if not handover.get("parsed"):
        sys.exit("tf-inventory is not among Ansible's inventories: write each other one as -i PATH")
    report_plan(executor)
    leave_out(executor._inventory, set(next_order() or []))
    threading.Thread(target=end_with_tf_inventory, daemon=True).start()
    if executor._tqm is not None:  # a listing has none
        Follower(executor._tqm)
    return run_playbooks(executor)


# Nothing of this is for the programs that a task starts, among which may be another Ansible.
os.set_inheritable(ORDERS, False)
os.set_inheritable(REPORTS, False)
os.mkfifo(os.path.join(HERE, "pipe"), 0o600)
handover = next_order()
for variable, earlier in handover["environment"].items():
    del os.environ[variable]
    if earlier is not None:
        os.environ[variable] = earlier
run_playbooks, PlaybookExecutor.run = PlaybookExecutor.run, run

"""Tells how Ansible would connect to a host. tf_inventory.py calls it in a fork, and connections.go reads the answer."""

import functools
import os
import re

from ansible import constants as C
from ansible import context
from ansible.errors import AnsibleError
from ansible.parsing.vault import VaultLib
from ansible.plugins.loader import add_all_plugin_dirs, connection_loader
from ansible.template import Templar
from jinja2 import Environment

LIBRARY_PROXIES = ("ansible_paramiko_proxy_command", "ansible_libssh_proxy_command")
add_plugins = functools.lru_cache(add_all_plugin_dirs)
secrets = set()  # each vaulted value, and the value on each line of a vaulted file


def decrypt(vault, *args, **kwargs):
    result = plain_decrypt(vault, *args, **kwargs)
    text = result[0].decode(errors="replace")
    secrets.update([text.strip()], re.findall(r"""(?m)^(?:.*?:(?= ))?[ -]*["']?(.+?)["']?(?: +#.*)? *$""", text))
    return result


plain_decrypt, VaultLib.decrypt_and_get_vault_id = VaultLib.decrypt_and_get_vault_id, decrypt


def is_secret(value):
    """A very short secret is part of too many texts to tell anything."""
    text = str(value).strip()
    return text in secrets or any(len(secret) > 3 and secret in text for secret in secrets)


def is_about_vault(error):
    return re.search("vault secrets|decrypt", str(error), re.IGNORECASE) is not None


def compile_once():
    """Ansible compiles a template anew for each host, which takes most of the time."""
    plain_compile, compiled = Environment.compile, {}

    def remembered(environment, source, *args, **kwargs):
        key = source, args, str(kwargs), environment.variable_start_string, environment.block_start_string
        if key not in compiled:
            compiled[key] = plain_compile(environment, source, *args, **kwargs)
        return compiled[key]

    Environment.compile = remembered


class Connections:
    def __init__(self, inventory, loader, variable_manager, is_question):
        self.inventory, self.loader, self.variable_manager = inventory, loader, variable_manager
        self.locked = set()  # the files for which there is no vault password
        self.is_question = is_question  # or else the plays are about to run
        compile_once()
        if is_question:
            self.pass_over_locked_files()

    def describe(self, name, play, basedir):
        self.loader.set_basedir(basedir)
        add_plugins(basedir)
        try:
            return self.of(self.inventory.get_host(name), play)
        except Exception:
            if self.is_question:
                raise
            return None  # the play will say why

    def pass_over_locked_files(self):
        load = self.loader.load_from_file

        def load_unless_locked(path, *args, **kwargs):
            try:
                return load(path, *args, **kwargs)
            except AnsibleError as error:
                if not is_about_vault(error):
                    raise
                self.locked.add(os.path.abspath(path))
                return None

        self.loader.load_from_file = load_unless_locked

    def of(self, host, play):
        variables = self.variable_manager.get_vars(play=play, host=host)
        template = Templar(loader=self.loader, variables=variables).template
        choice = evaluated(template, variables.get("ansible_connection") or play.connection)
        if choice.get("value") in ("smart", "ansible.builtin.ssh", "ansible.legacy.ssh"):
            choice["value"] = "ssh"
        found = {"ansible_connection": choice}
        plugin = "value" in choice and connection_loader.get(choice["value"], class_only=True)
        options = C.config.get_configuration_definitions("connection", plugin._load_name) if plugin else {}
        keywords = {"port": play.port, "remote_user": play.remote_user, "timeout": variables.get("ansible_timeout")}
        keywords = {name: evaluated(template, value).get("value") for name, value in keywords.items() if value is not None}
        for option, definition in options.items():
            names = [var["name"] for var in definition.get("vars") or [] if re.fullmatch(r"ansible_\w+", var["name"])]
            given = {name: {"value": variables[name]} for name in names if variables.get(name) is not None}
            if names and not given:
                given = {names[0]: configured(plugin._load_name, option, keywords)}
            for name, setting in given.items():
                if setting and "_pass" in name:
                    found[name] = {"value": "given" if is_set(setting["value"]) else ""}
                elif setting:
                    found[name] = dict(evaluated(template, setting["value"]), origin=setting.get("origin", ""))
        if "ansible_host" not in found and variables.get("ansible_host") is not None:
            found["ansible_host"] = evaluated(template, variables["ansible_host"])
        if asks_for_password():
            found["ansible_password"] = {"value": "given"}
        told = {"vars": found, "locked": sorted(self.locked)}
        if "tf_ssh_options" in host.vars:
            told["clash"] = evaluated(template, variables["tf_ssh_clash"]).get("value", "")
            told["hides_args"] = self.hides_args(host, play, template)
        elif LIBRARY_PROXIES[0] in host.vars:
            told["other_proxy"] = any(variables.get(name) != host.vars.get(name) for name in LIBRARY_PROXIES)
        return told

    def hides_args(self, host, play, template):
        """A variable has one value, so ours can hide that of a group."""
        own = host.vars
        host.vars = {name: value for name, value in own.items() if name != "ansible_ssh_args"}
        try:
            without_ours = self.variable_manager.get_vars(play=play, host=host)
        finally:
            host.vars = own
        theirs, kept = without_ours.get("ansible_ssh_args"), without_ours["tf_own_ssh_args"]
        return theirs is not None and "tf_own_ssh_args" not in own and evaluated(template, theirs) != evaluated(template, kept)


def is_set(value):
    """A vaulted password stays as it is."""
    return type(value).__name__ in ("EncryptedString", "AnsibleVaultEncryptedUnicode") or value != ""


def asks_for_password():
    return context.CLIARGS.get("ask_pass") or context.CLIARGS.get("connection_password_file")


def configured(plugin, option, keywords):
    """Returns what the flags, the environment, ansible.cfg or the play give an option, or None."""
    try:
        value, origin = C.config.get_config_value_and_origin(option, plugin_type="connection", plugin_name=plugin, keys=keywords)
    except AnsibleError:  # a required one is missing, which the plugin will say
        return None
    return None if value is None or origin == "default" else {"value": value, "origin": origin}


def evaluated(template, value):
    """Ansible's own message is left out, since it may quote a secret."""
    try:
        value = template(value)
        if not isinstance(value, (bool, int)):
            value = str(value)
    except Exception as error:
        if is_about_vault(error) or "vault" in type(error).__name__.lower():
            return {"unknown": "needs a vault password"}
        return {"unknown": "has Jinja that fails outside a play"}
    return {"value": value, "secret": is_secret(value)}

"""`completion`."""

import click
from click.shell_completion import get_completion_class

from featureaudit.cli.console import say


@click.command(
    epilog="\b\nExamples:\n"
    '  eval "$(featureaudit completion bash)"    # in ~/.bashrc\n'
    '  eval "$(featureaudit completion zsh)"     # in ~/.zshrc\n'
    "  featureaudit completion fish | source     # in ~/.config/fish/config.fish"
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that turns on tab completion."""
    script = get_completion_class(shell)
    assert script is not None
    say(script(ctx.find_root().command, {}, "featureaudit", "_FEATUREAUDIT_COMPLETE").source())

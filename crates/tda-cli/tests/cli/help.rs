//! `--help` and completions.

use crate::sandbox::Sandbox;

#[test]
fn every_subcommand_has_an_example() {
    let (sandbox, mut commands, mut seen) = (Sandbox::new(), vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let help = sandbox.tda(&format!("{command} --help")).ok().stdout;
        let examples = help.split_once("\nExample").map_or("", |(_, rest)| rest);
        assert!(examples.contains(&format!("tda{command} ")), "tda{command} has no example");
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
        let inner = names.filter(|name| !matches!(*name, "" | "help"));
        commands.extend(inner.map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 6);
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Sandbox::new().tda(&format!("completions {shell}")).ok().stdout.contains("filtration")
        );
    }
}

//! How diagnostics are ordered, located and shown.

use super::*;

fn add(diagnostics: &mut Diagnostics, path: &str, text: &str) -> impl Fn(&str) -> Location + use<> {
    let (file, text) = (diagnostics.add_text(Path::new(path), Ok(text.into())).unwrap(), text.to_owned());
    move |word| text.rfind(word).map(|start| file.part(start..start + word.len())).unwrap()
}

fn only(diagnostics: &Diagnostics) -> Diagnostic {
    assert_eq!(diagnostics.iter().len(), 1);
    diagnostics.iter().next().unwrap()
}

#[test]
fn a_diagnostic_shows_every_place_with_its_line_and_the_remedy() {
    let mut diagnostics = Diagnostics::new();
    let first = add(&mut diagnostics, "a.toml", "id = 'well'\n");
    let second = add(&mut diagnostics, "b.toml", "# é\r\nid = 'well'\r\n");
    diagnostics.error(second("'well'"), "twice").also(first("'well'"), "first").help("rename one");
    let expected = "\
error: twice
 --> b.toml:2:6
  |
2 | id = 'well'
  |      ^^^^^^
  |
 ::: a.toml:1:6
  |
1 | id = 'well'
  |      ------ first
  |
  = help: rename one";
    assert_eq!(only(&diagnostics).to_string(), expected);
    assert!(only(&diagnostics).render(Style::Coloured).contains("\u{1B}["));
}

#[test]
fn json_has_the_file_line_and_column_or_only_the_file() {
    let mut diagnostics = Diagnostics::new();
    let at = add(&mut diagnostics, "a.toml", "\n'剣' = x");
    let model = diagnostics.whole_file(Path::new("door.glb"));
    diagnostics.warning(at("x"), "odd").also(model, "here");
    let expected = serde_json::json!({"severity": "warning", "message": "odd", "help": null, "places": [
        {"file": "a.toml", "line": 2, "column": 7, "label": null},
        {"file": "door.glb", "line": null, "column": null, "label": "here"},
    ]});
    assert_eq!(serde_json::to_value(only(&diagnostics)).unwrap(), expected);
    assert!(!diagnostics.has_errors());
}

#[test]
fn diagnostics_come_in_order_of_place_and_once_each() {
    let mut diagnostics = Diagnostics::new();
    let (a, b) = (add(&mut diagnostics, "a", "x y"), add(&mut diagnostics, "b", "z"));
    for (at, message) in [(b("z"), "3"), (a("y"), "2"), (a("x"), "1"), (a("y"), "2")] {
        diagnostics.error(at, message);
    }
    assert_eq!(diagnostics.iter().map(|each| each.message).collect::<Vec<_>>(), ["1", "2", "3"]);
    assert_eq!((diagnostics.count(Severity::Error), diagnostics.count(Severity::Warning)), (3, 0));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = "a\u{1B}[2J\u{9B}\u{7}\r\u{202E}z";
    let mut diagnostics = Diagnostics::new();
    let at = add(&mut diagnostics, text, text)("z");
    diagnostics.error(at, text).also(at, text).help(text);
    let shown = only(&diagnostics).to_string();
    assert!(shown.chars().all(|c| c == '\n' || c.is_ascii_graphic() || c == ' '), "{shown:?}");
}

#[test]
fn a_very_long_line_is_shortened_and_keeps_its_true_column() {
    let mut diagnostics = Diagnostics::new();
    let at = add(&mut diagnostics, "a.toml", &format!("\n{0}fault{0}", "é".repeat(50_000)));
    diagnostics.error(at("fault"), "here");
    let shown = only(&diagnostics).to_string();
    assert!(shown.contains("a.toml:2:50001") && shown.contains("éfaulté") && shown.len() < 1000, "{shown}");
}

#[test]
fn every_range_of_a_file_can_be_shown() {
    let text = "a\t剣\r\n\r\ne\u{301}\n";
    let mut diagnostics = Diagnostics::new();
    let file = diagnostics.add_text(Path::new("a"), Ok(text.into())).unwrap();
    for end in 0..=text.len() {
        (0..=end).for_each(|start| drop(diagnostics.error(file.part(start..end), "x")));
    }
    assert!(diagnostics.iter().all(|each| each.to_string().contains("--> a:")));
}

//! Files and paths as people really save and write them.

use std::fs::{self, File};

use super::{Folder, read};

#[test]
fn a_file_saved_on_windows_reads_like_any_other() {
    let text = "\u{FEFF}[[actor]]\r\nid = \"épée 剣\"\r\n\r\n[[actor]]\r\nid = \"b\"\r\n";
    assert_eq!(read(&[("Actors/Forêt 1.TOML", text)]).says(&[]).ids(), ["épée 剣", "b"]);
}

#[test]
fn clutter_and_empty_files_are_passed_over() {
    let folder = Folder::with(&[("actors/a.toml", "id = 'a'"), ("actors/empty.toml", "# soon")]);
    for name in [".DS_Store", "._a.toml", "a.toml~", "a.toml.bak", "#a.toml#", ".git/a.toml", "README.md"] {
        folder.write(&format!("actors/{name}"), b"\0\xFF");
    }
    assert_eq!(folder.read().says(&[]).ids(), ["a"]);
}

#[test]
fn a_file_that_was_meant_to_be_read_draws_a_warning() {
    read(&[("actor/a.toml", ""), ("assets.toml", ""), ("actors/b.toml.txt", "")]).says(&[
        "Warning actor: this is not read (actors are declared in `actors/`)",
        "Warning assets.toml: this is not read",
        "Warning b.toml.txt: this is not read",
    ]);
}

#[test]
fn utf_16_is_one_error_with_a_remedy() {
    let folder = Folder::with(&[("actors/b.toml", "id = 'b'\nreferences = ['a']")]);
    let bytes: Vec<_> = "\u{FEFF}id = 'a'".encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("actors/a.toml", bytes);
    folder.read().says(&["(save it as UTF-8)"]);
}

#[test]
fn a_folder_that_is_no_world_is_one_error() {
    let folder = Folder::with(&[("actors/a.toml", "id = 'a'\ngrid = 'far'")]);
    fs::remove_file(folder.path("world.toml")).unwrap();
    folder.read().says(&["Error world: this folder has no `world.toml`"]);
    fs::remove_dir_all(folder.path("")).unwrap();
    folder.read().says(&["Error world: cannot read the world folder"]);
}

#[test]
fn every_spelling_of_a_path_names_one_file() {
    let text = r"actor = [{ id = 'a', mesh = 'models\a.glb' }, { id = 'b', mesh = './models//x/../a.glb' },
                          { id = 'c', mesh = 'models/../../art/b.glb' }]";
    let world = read(&[("actors/a.toml", text), ("models/a.glb", ""), ("../art/b.glb", "")]).says(&[]);
    assert_eq!(
        world.models.iter().map(|file| &file.name).collect::<Vec<_>>(),
        ["models/a.glb", "../art/b.glb"]
    );
}

#[test]
fn a_named_file_must_be_a_regular_file_under_a_relative_path() {
    let cases = [
        ("models", "the file `models` is not a regular file"),
        ("models/dor.glb", "does not exist (did you mean `models/door.glb`?)"),
        ("model/door.glb", "does not exist (did you mean `models/door.glb`?)"),
        ("/art/door.glb", "is absolute"),
        (r"C:\art\door.glb", "is absolute"),
    ];
    for (path, expected) in cases {
        read(&[("actors/a.toml", &format!("id = 'a'\nmesh = '{path}'")), ("models/door.glb", "")])
            .says(&[expected]);
    }
}

#[test]
fn oversized_files_are_refused_unread() {
    let folder =
        Folder::with(&[("assets/a.toml", "[[asset]]\nid = 'a'\nfile = 'film'"), ("actors/a.toml", "")]);
    File::create(folder.path("film")).unwrap().set_len((1 << 30) + 1).unwrap();
    File::create(folder.path("actors/a.toml")).unwrap().set_len((256 << 20) + 1).unwrap();
    folder.read().says(&["over the limit of 1 GiB", "over the limit of 256 MiB"]);
}

#[test]
fn deeply_nested_toml_is_refused() {
    for text in ["[".repeat(20_000), "{a=".repeat(20_000), format!("{{{}b=1}}", "a.".repeat(20_000))] {
        read(&[("actors/a.toml", &format!("id = 'a'\ntags = {text}"))]).says(&["invalid TOML"]);
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_loops_are_not() {
    let folder = Folder::with(&[("actors/a.toml", "id = 'a'"), ("../shared/b.toml", "id = 'b'")]);
    let links = [
        ("../../shared", "b"),
        ("nobody", ".#a.toml"),
        (".", "here"),
        ("self.toml", "self.toml"),
        ("..", "up"),
    ];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, folder.path("actors").join(name)).unwrap();
    }
    let expected = ["Warning here: a link leads", "Warning up: a link leads", "Error self.toml: cannot read"];
    assert_eq!(folder.read().says(&expected).ids(), ["a", "b"]);
}

//! Scatters from a list, inline or in a CSV file.

use glam::DVec3;

use super::Outcome;
use super::scatter::{hillside, scatter};

fn from_csv(bytes: impl AsRef<[u8]>) -> Outcome {
    let folder = hillside();
    folder.write("pines.csv", bytes);
    scatter(&folder, "terrain = 'land'\nlist = 'pines.csv'")
}

#[test]
fn a_listed_height_is_above_the_terrain_if_there_is_one() {
    let list = "list = [[1, 2, 3], { position = [40, 0, 3], scale = [1, 5, 1] }]";
    for (terrain, height) in [("", 0.0), ("terrain = 'land'", 8.0)] {
        let world = scatter(&hillside(), &format!("{list}\n{terrain}")).says(&[]);
        let [near, far] = world.copies()[..] else { panic!() };
        assert_eq!(world.ids()[16..], ["pines/0,0", "pines/2,0"]);
        assert_eq!(
            (near.translation, far.translation.y, far.y_axis.y),
            (DVec3::new(1.0, 2.0, 3.0), height, 5.0)
        );
    }
    scatter(&hillside(), "terrain = 'land'\nlist = [\n[1, 0, 1],\n[-1, 0, 1]]")
        .says(&["pines.toml:7: this place is off the terrain"]);
}

#[test]
fn a_csv_file_is_read_as_people_save_it() {
    let inline =
        "terrain = 'land'\nlist = [{ position = [1.5, 0, 2], rotation = [0, 90, 0], scale = 2 }, [40, 0, 3]]";
    let expected = scatter(&hillside(), inline).says(&[]).copies();
    let files: [&[u8]; 7] = [
        b"1.5,0,2,90,2\n40,0,3",
        b"\xEF\xBB\xBFx,y,z,yaw,scale\r\n1.5,0,2,90,2\r\n40,0,3,,\r\n,,,,\r\n\r\n",
        b"\"Name\",\"Z\",\"X\",\"Scale\",\"Yaw\"\n\"pin, \xE9pic\xE9a\",2,\"1.5\",2,90\nfir,3,4e1,1,0\n",
        b"X;Y;Z;Yaw;Scale\r\n1,5;0;2;90;2\r\n40;0;3;0;1\r\n",
        b"sep=;\n1,5;0;2;90;2\n40;0;3\n",
        b"# by the mill; north\n\n 1.5 , 0 , 2 , 90 , 2 ,\n+40,0,3",
        b"x\tz\tyaw\tscale\r1.5\t2\t90\t2\r40\t3\r",
    ];
    for file in files {
        assert_eq!(from_csv(file).says(&[]).copies(), expected, "{}", file.escape_ascii());
    }
}

#[test]
fn a_fault_in_a_csv_file_names_its_line() {
    let cases = [
        (
            "x,z\r\n1,1\r\n\r\n2,oak\r\n",
            "Error pines.toml:5: in `pines.csv`, line 4: `z` takes a number within ±1e9, not `oak`",
        ),
        ("1,0,1\n1,1", "line 2: `z` takes a number within ±1e9, not nothing"),
        ("nan,0,1", "line 1: `x` takes a number within ±1e9, not `nan`"),
        ("x,z\n1,5,2", "line 2: this row has 3 fields, and there are 2 columns"),
        ("east,north\n1,1", "line 1: the header must name the columns `x` and `z`"),
        ("1,0,1\n99,0,1", "line 2: this place is off the terrain"),
        ("1\0,\0", "the file `pines.csv` is not UTF-8 text"),
        (
            "x,z,scael\n1,1,2",
            "Warning pines.toml:5: in `pines.csv`, line 1: the column `scael` is not read (did you mean `scale`?)",
        ),
        ("x,z\n", "the scatter `pines` places nothing"),
    ];
    for (file, expected) in cases {
        from_csv(file).says(&[expected]);
    }
    assert_eq!(from_csv("1,0,?\n".repeat(1000)).said.len(), 8);
}

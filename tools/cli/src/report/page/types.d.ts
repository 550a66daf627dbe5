// What `report/mod.rs` gives the page. Times are nanoseconds, and places decimetres along x and z.

type Area = [number, number, number, number];
/** The frames from which and until which something is there. */
type Stay = [number, number];

interface Change { id: number; cell: number; state: string | null; late: boolean; why: string; area: Area | null }
interface Cell { name: string; grid: number | null; proxy: boolean; count: number; actors: string[]; groups: number[] }
interface Lobe { grid: number; at: [number, number]; range: number; arc: [number, number] }

interface Frame {
  end: number;
  took: number;
  wait: boolean;
  budget: number;
  resident: number;
  cached: number;
  shortfall: number;
  read: number;
  lobes: Lobe[];
  changes: Change[];
}

interface Data {
  world: string;
  grids: string[];
  cells: Cell[];
  groups: { name: string; objects: number; bytes: number }[];
  before: Change[];
  frames: Frame[];
  polygons: [Stay, number[]][];
  markers: [Stay, [number, number], string][];
  timeline: { names: string[]; lanes: { name: string; spans: [number, number, number, number][] }[] };
  hitches: { frame: number; causes: { name: string; ms: number }[] }[];
  lates: { id: number; name: string; frame: number; frames: number; why: string }[];
  minimap: { url: string; area: Area } | null;
}

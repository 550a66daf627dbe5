//! The plain way to label a graph: one traversal for each root.

use cellstream_cook::graph::Graph;

/// By object: a number for the set of roots that require it, which is zero for none.
///
/// Each root splits the labels that it reaches, so no set is stored or hashed. Its new labels are above all
/// earlier ones, so they also mark what it has visited.
pub(super) fn label(objects: &Graph, roots: &[u32]) -> Vec<u32> {
    let (mut labels, mut successors, mut open) = (vec![0; objects.len()], vec![0_u32], Vec::new());
    for root in roots {
        let first_new = successors.len() as u32;
        let mut links = std::slice::from_ref(root);
        loop {
            for &object in links {
                let label = &mut labels[object as usize];
                if *label < first_new {
                    if successors[*label as usize] < first_new {
                        successors[*label as usize] = successors.len() as u32;
                        successors.push(0);
                    }
                    *label = successors[*label as usize];
                    open.push(object);
                }
            }
            let Some(object) = open.pop() else { break };
            links = objects.links(object);
        }
    }
    labels
}

//! The lights of `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use cellstream::pack::model::{Light, LightKind};

use super::{Importer, schema, with_item};
use crate::model::error::{Result, ensure, invalid};

impl Importer<'_> {
    /// Where light `index` is in the draft.
    pub(super) fn light(&mut self, index: usize) -> Result<usize> {
        if let Some(&done) = self.lights.done.get(&index) {
            return Ok(done);
        }
        let light = with_item("light", &self.document.extensions.punctual.lights, index, read)?;
        let lights = &mut self.draft.scene.lights;
        lights.push((self.lights.names[index].clone(), light.encode()));
        self.lights.done.insert(index, lights.len() - 1);
        Ok(lights.len() - 1)
    }
}

fn read(light: &schema::Light) -> Result<Light> {
    let kind = match &*light.kind {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot,
        other => return Err(invalid!("the type `{other}` is unknown")),
    };
    let (color, intensity) = (light.color.unwrap_or([1.0; 3]), light.intensity.unwrap_or(1.0));
    let (inner_cone_angle, outer_cone_angle) =
        (light.spot.inner_cone_angle, light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4));
    let numbers = [intensity, inner_cone_angle, outer_cone_angle];
    ensure!(color.iter().chain(&numbers).all(|it| it.is_finite()), "a number is not finite");
    // Some exporters write zero for no limit.
    let range = light.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY);
    Ok(Light { kind, color, intensity, range, inner_cone_angle, outer_cone_angle })
}

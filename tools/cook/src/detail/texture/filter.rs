//! Makes one mip from another, by averaging what its texels mean rather than how they are stored.

use std::sync::LazyLock;

use glam::{Vec3, Vec4, Vec4Swizzles};
use image::{Rgba, RgbaImage};

use super::TextureUsage;

/// The light that each sRGB value stands for.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| match code as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        // Unlike that of `f32`, this power is the same on every platform.
        light => Vec3::splat((light + 0.055) / 1.055).powf(2.4).x,
    })
});

/// The weight of a clear texel's colour, which decides only where all are clear.
const CLEAR_WEIGHT: f32 = 1e-4;

/// Each texel is the mean of the area that it covers.
pub(super) fn resample(image: &RgbaImage, width: u32, height: u32, usage: TextureUsage) -> RgbaImage {
    let (columns, rows) = (overlaps(image.width(), width), overlaps(image.height(), height));
    let (linear, is_opacity) = (&*LINEAR, usage >= TextureUsage::Blended);
    RgbaImage::from_fn(width, height, |x, y| {
        let (mut sum, mut weights) = (Vec4::ZERO, Vec4::ZERO);
        for &(row, tall) in &rows[y as usize] {
            for &(column, wide) in &columns[x as usize] {
                let codes = image.get_pixel(column, row).0;
                let mut texel = Vec4::from(codes.map(f32::from)) / 255.0;
                if usage.is_srgb() {
                    texel = Vec4::from(codes.map(|code| linear[usize::from(code)])).with_w(texel.w);
                }
                let opacity = if is_opacity { texel.w.max(CLEAR_WEIGHT) } else { 1.0 };
                let weight = Vec3::splat(opacity).extend(1.0) * wide * tall;
                (sum, weights) = (sum + texel * weight, weights + weight);
            }
        }
        store(sum / weights, usage, linear)
    })
}

/// For each of `to` texels along a side: those of the `from` texels that it covers, each with how much.
fn overlaps(from: u32, to: u32) -> Vec<Vec<(u32, f32)>> {
    let (from, to) = (u64::from(from), u64::from(to));
    let covered = |texel: u64| {
        let (start, end) = (texel * from, (texel + 1) * from);
        let overlap = |it: u64| (it as u32, (end.min((it + 1) * to) - start.max(it * to)) as f32);
        (start / to..end.div_ceil(to)).map(overlap).collect()
    };
    (0..to).map(covered).collect()
}

fn store(mut mean: Vec4, usage: TextureUsage, linear: &[f32; 256]) -> Rgba<u8> {
    if usage == TextureUsage::Normal {
        mean = ((mean.xyz() * 2.0 - 1.0).normalize_or(Vec3::Z) * 0.5 + 0.5).extend(mean.w);
    }
    let mut codes = mean.to_array().map(|value| (value * 255.0 + 0.5) as u8);
    if usage.is_srgb() {
        for (code, light) in codes.iter_mut().zip(mean.xyz().to_array()) {
            let above = linear.partition_point(|&it| it < light).clamp(1, 255);
            *code = (above - usize::from(light - linear[above - 1] < linear[above] - light)) as u8;
        }
    }
    Rgba(codes)
}

/// Scales the alpha of `copy`, so that as near as can be to `share` of the texels of `mip` reach `cutoff`. Leaves
/// and wires otherwise thin out with distance.
pub(super) fn keep_coverage(mip: &RgbaImage, cutoff: u8, share: f64, copy: &mut RgbaImage) {
    let mut reaching = [0_u32; 256];
    mip.pixels().for_each(|texel| reaching[usize::from(texel[3])] += 1);
    (0..255).rev().for_each(|alpha| reaching[alpha] += reaching[alpha + 1]);
    let wanted = (share * f64::from(reaching[0])).round() as u32;
    let miss = |&alpha: &u8| (reaching[usize::from(alpha)].abs_diff(wanted), alpha.abs_diff(cutoff));
    let least = (1..=u8::MAX).min_by_key(miss).filter(|_| cutoff > 0);
    for (texel, least) in copy.pixels_mut().zip(least.into_iter().cycle()) {
        texel[3] = (u32::from(texel[3]) * u32::from(cutoff) / u32::from(least)).min(255) as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(texels: &[[u8; 4]], usage: TextureUsage) -> [u8; 4] {
        let row = RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
        resample(&row, 1, 1, usage).get_pixel(0, 0).0
    }

    #[test]
    fn texels_are_averaged_by_what_they_mean() {
        let (black, white) = ([0, 0, 0, 0], [255; 4]);
        assert_eq!(mean(&[black, white], TextureUsage::Data), [128; 4]);
        assert_eq!(mean(&[black, black, white], TextureUsage::Data), [85; 4]);
        assert_eq!(mean(&[black, white], TextureUsage::Color), [188, 188, 188, 128]);
        assert_eq!(mean(&[black, white], TextureUsage::Blended), [255, 255, 255, 128]);
        assert_eq!(
            mean(&[[255, 128, 128, 255], [128, 128, 255, 255]], TextureUsage::Normal),
            [218, 128, 218, 255]
        );
        for code in 0..=255 {
            assert_eq!(mean(&[[code; 4]; 2], TextureUsage::Blended), [code; 4]);
        }
    }

    #[test]
    fn a_masked_mip_keeps_its_share_of_holes() {
        let mut rng = fastrand::Rng::with_seed(1);
        let full =
            RgbaImage::from_fn(256, 256, |_, _| Rgba([0, 0, 0, if rng.f32() < 0.2 { 255 } else { 0 }]));
        let mip = resample(&full, 16, 16, TextureUsage::Masked { cutoff: 128 });
        let (drawn, mut kept) = (|it: &RgbaImage| it.pixels().filter(|it| it[3] >= 128).count(), mip.clone());
        keep_coverage(&mip, 128, 0.2, &mut kept);
        assert!(drawn(&mip) == 0 && (44..=58).contains(&drawn(&kept)), "{} of 256 are drawn", drawn(&kept));
    }
}

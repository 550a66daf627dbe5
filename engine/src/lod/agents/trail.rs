//! A way that is not straight, walked at one speed.

use glam::DVec3;

use crate::pack::Bounds;

#[derive(Debug, PartialEq)]
pub(super) struct Trail {
    /// Its start, its stops and its end, each with how far along it is.
    points: Vec<(DVec3, f64)>,
}

impl Trail {
    pub(super) fn new(from: DVec3, stops: impl IntoIterator<Item = DVec3>, to: DVec3) -> Self {
        let mut last = (from, 0.0);
        let points = [from].into_iter().chain(stops).chain([to]).map(|point| {
            last = (point, last.1 + last.0.distance(point));
            last
        });
        Self { points: points.collect() }
    }

    pub(super) fn length(&self) -> f64 {
        self.points[self.points.len() - 1].1
    }

    pub(super) fn stops(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.points[1..self.points.len() - 1].iter().map(|it| it.0)
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.points.iter().map(|it| Bounds::point(it.0)).collect()
    }

    /// The point that is a share of the way along.
    pub(super) fn at(&self, share: f64) -> DVec3 {
        let along = share * self.length();
        let next = self.points.partition_point(|it| it.1 <= along).clamp(1, self.points.len() - 1);
        let [(from, start), (to, end)] = [self.points[next - 1], self.points[next]];
        if end > start { from.lerp(to, (along - start) / (end - start)) } else { to }
    }
}

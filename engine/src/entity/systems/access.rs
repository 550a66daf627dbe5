//! What a system declares that it uses, and the views that it gets in return.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use bytemuck::Pod;
use cellstream_jobs::{self as jobs, GraphBuilder, Resource};

use crate::entity::live::{Roster, Table, TableId};
use crate::entity::{Binding, Column, ColumnMut, Component, Placement, Pool};

/// Declares that a system reads a component, the [`Placement`]s or the [`Pool`].
pub struct Read<T>(TableId, PhantomData<fn() -> T>);

/// Declares that a system changes a component, the [`Placement`]s or the [`Pool`].
pub struct Write<T>(TableId, PhantomData<fn() -> T>);

impl<T: Component> Binding<T> {
    /// Gives a system the component's [`Column`].
    pub fn read(self) -> Read<T> {
        Read(self.id().into(), PhantomData)
    }

    /// Gives a system the component's [`ColumnMut`].
    pub fn write(self) -> Write<T> {
        Write(self.id().into(), PhantomData)
    }
}

impl Placement {
    /// Gives a system the [`Column`] of placements, and with it queries by place.
    pub const READ: Read<Self> = Read(TableId::PLACEMENTS, PhantomData);
    /// Gives a system the [`ColumnMut`] of placements.
    pub const WRITE: Write<Self> = Write(TableId::PLACEMENTS, PhantomData);
}

impl Pool {
    /// Gives a system a `&Pool`.
    pub const READ: Read<Self> = Read(POOL, PhantomData);
    /// Gives a system a `&mut Pool`.
    pub const WRITE: Write<Self> = Write(POOL, PhantomData);
}

/// Stands for the pool among claims.
pub(super) const POOL: TableId = TableId(u32::MAX);

/// One use of a table or of the pool.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub table: TableId,
    pub row_size: usize,
    pub is_write: bool,
}

/// A graph of systems under construction. Nothing outside the crate can name it, which seals [`Access`].
#[derive(Debug)]
pub struct Wiring {
    pub(super) graph: GraphBuilder<'static, Duration>,
    pub(super) pool: Resource<Pool>,
    /// By [`TableId`], for those that a system uses.
    pub(super) tables: Vec<Option<Resource<Table>>>,
    pub(super) claims: Vec<Claim>,
}

impl Wiring {
    pub(super) fn new() -> Self {
        let mut graph = jobs::Graph::builder();
        graph.arena_bytes(0);
        Self { pool: graph.resource("pool"), graph, tables: Vec::new(), claims: Vec::new() }
    }

    fn table<T>(&mut self, table: TableId, is_write: bool) -> Resource<Table> {
        self.claims.push(Claim { table, row_size: size_of::<T>(), is_write });
        self.tables.resize(self.tables.len().max(table.index() + 1), None);
        *self.tables[table.index()].get_or_insert_with(|| self.graph.resource(std::any::type_name::<T>()))
    }

    fn pool(&mut self, is_write: bool) -> Resource<Pool> {
        self.claims.push(Claim { table: POOL, row_size: 0, is_write });
        self.pool
    }
}

/// What a system uses: a [`Read`], a [`Write`], or a tuple of up to eight of these or of tuples.
pub trait Access: Copy + Send + Sync + 'static {
    /// What the system receives: a [`Column`], a [`ColumnMut`], a reference to the [`Pool`], or a tuple.
    type Views<'a>;

    #[doc(hidden)]
    type Lent: jobs::Access;

    #[doc(hidden)]
    fn claim(self, wiring: &mut Wiring) -> Self::Lent;

    #[doc(hidden)]
    fn view<'a>(self, lent: <Self::Lent as jobs::Access>::Refs<'a>, roster: &'a Roster) -> Self::Views<'a>;
}

impl<T: Pod> Access for Read<T> {
    type Views<'a> = Column<'a, T>;
    type Lent = jobs::Read<Table>;

    fn claim(self, wiring: &mut Wiring) -> Self::Lent {
        wiring.table::<T>(self.0, false).read()
    }

    fn view<'a>(self, lent: <Self::Lent as jobs::Access>::Refs<'a>, roster: &'a Roster) -> Self::Views<'a> {
        Column::new(self.0, lent, roster)
    }
}

impl<T: Pod> Access for Write<T> {
    type Views<'a> = ColumnMut<'a, T>;
    type Lent = jobs::Write<Table>;

    fn claim(self, wiring: &mut Wiring) -> Self::Lent {
        wiring.table::<T>(self.0, true).write()
    }

    fn view<'a>(self, lent: <Self::Lent as jobs::Access>::Refs<'a>, roster: &'a Roster) -> Self::Views<'a> {
        ColumnMut::new(self.0, lent, roster)
    }
}

impl Access for Read<Pool> {
    type Views<'a> = &'a Pool;
    type Lent = jobs::Read<Pool>;

    fn claim(self, wiring: &mut Wiring) -> Self::Lent {
        wiring.pool(false).read()
    }

    fn view<'a>(self, lent: <Self::Lent as jobs::Access>::Refs<'a>, _: &'a Roster) -> Self::Views<'a> {
        lent
    }
}

impl Access for Write<Pool> {
    type Views<'a> = &'a mut Pool;
    type Lent = jobs::Write<Pool>;

    fn claim(self, wiring: &mut Wiring) -> Self::Lent {
        wiring.pool(true).write()
    }

    fn view<'a>(self, lent: <Self::Lent as jobs::Access>::Refs<'a>, _: &'a Roster) -> Self::Views<'a> {
        lent
    }
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),+))*) => {$(
        impl<$($part: Access),+> Access for ($($part,)+) {
            type Views<'a> = ($($part::Views<'a>,)+);
            type Lent = ($($part::Lent,)+);

            fn claim(self, wiring: &mut Wiring) -> Self::Lent {
                ($(self.$at.claim(wiring),)+)
            }

            fn view<'a>(self, lent: <Self::Lent as jobs::Access>::Refs<'a>, roster: &'a Roster) -> Self::Views<'a> {
                ($(self.$at.view(lent.$at, roster),)+)
            }
        }
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

/// A derive would ask these traits of `T`.
macro_rules! declarations {
    ($($name:ident),*) => {$(
        impl<T> Copy for $name<T> {}

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($name), std::any::type_name::<T>())
            }
        }
    )*};
}

declarations!(Read, Write);

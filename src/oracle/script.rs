//! Reads options and positions from arbitrary bytes, favouring edges, ties and extremes.

use std::array;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use crate::Id;
use crate::geometry::{Point, WORLD};
use crate::index::{Role, Structure};
use crate::memory::DEFAULT_MAX_BYTES;
use crate::metric::Shape;
use crate::plane::Xy;
use crate::sight::{Body, Config, Layer, LayerRoles, Lists, LodBand, NO_LIMIT, Options, Profile, Tie, View};

const HUGE: f64 = f64::INFINITY;

/// The period of the far band, when a script has `lod`.
pub const FAR_PERIOD: u32 = 3;

/// What a script may use beyond distances and masks.
#[derive(Clone, Copy)]
pub enum Feature {
    Views,
    Bodies,
    Tiles,
    OnlyFor,
    AlwaysFor,
    Lights,
    Fog,
    Riders,
}

pub struct Script<'a> {
    bytes: &'a [u8],
    /// A bit for each entity option that this script uses, so that every shortcut gets scripts of its own.
    options: u8,
    /// Out of 256: how often each of those is named.
    variety: u8,
    /// A bit for each [`Feature`].
    features: u8,
    id_count: u8,
    stores_pairs: bool,
    moves_many: bool,
    /// Most entities are units of two teams, which share what they see, and most ticks move them all.
    has_teams: bool,
}

impl<'a> Script<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (options, variety, features, id_count, stores_pairs, moves_many, has_teams) = Default::default();
        let mut script = Self { bytes, options, variety, features, id_count, stores_pairs, moves_many, has_teams };
        script.options = script.byte() & script.byte();
        script.variety = script.pick(&[0, 12, 80]);
        script.features = script.byte() & script.pick(&[0, 0, 0b0000_0111, 0b1111_1000, 0b1010_0100, u8::MAX]);
        script.features &= script.byte() | script.pick(&[0, u8::MAX]);
        script.id_count = script.pick(&[6, 6, 20, 20, 40, if script.features == 0 { 160 } else { 12 }]);
        (script.stores_pairs, script.moves_many) = (script.one_in(2), script.one_in(3));
        if script.one_in(6) {
            script.features |= 1 << Feature::Lights as u8 | 1 << Feature::Tiles as u8;
            (script.has_teams, script.moves_many, script.id_count) = (true, true, script.id_count.clamp(20, 40));
        }
        script
    }

    pub fn is_over(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(0)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    pub fn one_in(&mut self, odds: u8) -> bool {
        self.byte() % odds == odds - 1
    }

    pub fn uses(&self, feature: Feature) -> bool {
        self.features >> feature as u8 & 1 != 0
    }

    /// Whether the manual leaves open what `flush(n)` settles, or an answer may be open that it depends on.
    pub fn has_loose_ticks(&self) -> bool {
        let loose = [Feature::Views, Feature::Bodies, Feature::Tiles, Feature::Lights, Feature::Riders];
        loose.into_iter().any(|feature| self.uses(feature))
    }

    /// All the ids in play.
    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.id_count).map(scattered)
    }

    pub fn id(&mut self) -> Id {
        scattered(self.byte() % self.id_count)
    }

    /// Now and then, one that the entities in play reach.
    pub fn max_bytes(&mut self) -> usize {
        let per_id = self.pick(&[100, 300, 1000]);
        if self.one_in(3) { 6000 + per_id * usize::from(self.id_count) } else { DEFAULT_MAX_BYTES }
    }

    pub fn point<const D: usize>(&mut self) -> Point<D> {
        let style = if self.has_teams { self.byte() % 250 } else { self.byte() };
        array::from_fn(|_| match style {
            0..120 => f64::from(self.byte() % 17) * 2.5 - 20.0,
            120..250 => f64::from(self.byte()) * 0.3 - 45.6,
            _ => self.pick(&[-WORLD, WORLD, WORLD - 5.0, -5000.5, 0.0, -0.0, -1e-15, 5e-324, 70000.0]),
        })
    }

    pub fn step<const D: usize>(&mut self, from: Point<D>) -> Point<D> {
        match self.byte() % 8 {
            0 => self.point(),
            1..4 => from.map(|x| (x + self.pick(&[-2.5, 0.0, 2.5])).clamp(-WORLD, WORLD)),
            _ => from.map(|x| (x + f64::from(self.byte()) / 64.0 - 2.0).clamp(-WORLD, WORLD)),
        }
    }

    pub fn config(&mut self, dims: usize) -> Config {
        let mut config = Config::new(self.layer());
        config.layered = self.one_in(6) && !self.has_teams;
        if config.layered {
            config.layers.extend([self.layer(), Layer::new(self.pick(&Structure::ALL), HUGE)]);
        }
        config.limit = self.pick(&[NO_LIMIT, NO_LIMIT, NO_LIMIT, NO_LIMIT, 4]);
        config.height = self.pick(&[None, None, Some(5.0), Some(0.0)]).filter(|_| dims == 3);
        config.bounds = self.one_in(2).then_some([[-20.0, -10.0, -10.0], [20.0, 25.0, 10.0]]);
        (config.deferred, config.moves) = (self.one_in(2), self.one_in(2));
        if config.deferred && config.moves && self.one_in(3) {
            config.lod = vec![LodBand { distance: 4.0, every: 1 }, LodBand { distance: 9.0, every: FAR_PERIOD }];
        }
        config.max_bytes = self.max_bytes();
        config.tile_size = self.uses(Feature::Tiles).then(|| self.pick(&[2.5, 4.0, 7.3]));
        config
    }

    /// Some of `options`, changed as far as the space allows.
    pub fn options(&mut self, options: Options, config: &Config, dims: usize) -> Options {
        if self.has_teams && !config.layered && self.byte() >= self.variety / 4 {
            return self.unit(options.profile);
        }
        let Options { profile, mut heading, lists } = options;
        let (mut profile, mut lists) =
            (self.profile(profile, config.layered), lists.map_or_else(Lists::default, |lists| *lists));
        let has_floor = !config.layered && (dims == 2 || config.height.is_some());
        if has_floor && self.names(Feature::Views) {
            (profile.view, lists.polygon) = self.view();
            heading = self.heading();
        }
        if has_floor && self.names(Feature::Bodies) {
            (profile.body, lists.path) = self.body();
        }
        if self.names(Feature::Tiles) {
            profile.through_walls = self.one_in(3);
        }
        if !config.layered && self.names(Feature::Fog) {
            profile.fog = self.pick(&[0, 1, 2, u32::MAX]);
        }
        for (feature, tie) in
            [(Feature::OnlyFor, Tie::OnlyFor), (Feature::AlwaysFor, Tie::AlwaysFor), (Feature::Lights, Tie::SharesWith)]
        {
            for tie in [Tie::Member, tie] {
                if self.names(feature) && !(config.layered && tie == Tie::SharesWith) {
                    lists.groups[tie as usize] =
                        self.pick::<&[_]>(&[&[], &[], &[1], &[1], &[17], &[1, 17], &[i64::MIN, 1]]).into();
                }
            }
        }
        Options { profile, heading, lists: lists.boxed() }
    }

    pub fn heading(&mut self) -> f64 {
        if self.one_in(2) { f64::from(self.byte() % 16) * FRAC_PI_4 } else { f64::from(self.byte()) / 16.0 - 8.0 }
    }

    pub fn offset<const D: usize>(&mut self) -> [f64; D] {
        array::from_fn(|_| self.pick(&[0.0, 0.0, 0.3, -2.5, 25.0]))
    }

    /// Where to write tiles, and the characters of each row.
    pub fn tiles(&mut self) -> (Xy, Vec<Vec<u8>>) {
        let choices = self.pick::<&[u8]>(&[b"#", b"*", b".", b"#..", b"#*.....", b"**."]);
        let [width, height] = [self.pick(&[1, 3, 8]), self.pick(&[1, 3, 8])];
        let rows = (0..height).map(|_| (0..width).map(|_| self.pick(choices)).collect()).collect();
        (self.points(1, 2.5)[0], rows)
    }

    /// The options of a team's unit. A few are heroes, who see what the team sees.
    fn unit(&mut self, profile: Profile) -> Options {
        let (team, is_hero, mut lists) = (self.pick(&[1, 17]), self.one_in(4), Lists::default());
        lists.groups[Tie::SharesWith as usize] = [team].into();
        lists.groups[Tie::Member as usize] = is_hero.then_some(team).into_iter().collect();
        let profile = Profile {
            role: if is_hero { Role::BOTH } else { Role::MARKER },
            radius: self.pick(&[12.5, 12.5, 12.5, 20.0]),
            margin: if self.one_in(8) { 2.5 } else { 0.0 },
            limit: profile.limit,
            ..Profile::MARKER
        };
        Options { profile, heading: 0.0, lists: lists.boxed() }
    }

    fn names(&mut self, feature: Feature) -> bool {
        self.uses(feature) && self.one_in(2)
    }

    fn points(&mut self, count: u8, step: f64) -> Box<[Xy]> {
        (0..count).map(|_| array::from_fn(|_| (f64::from(self.byte() % 17) - 8.0) * step)).collect()
    }

    fn view(&mut self) -> (View, Box<[Xy]>) {
        let view = match self.byte() % 4 {
            0 => View::Default,
            1 => View::Rectangle([self.pick(&[0.0, 5.0, 25.0, 64.0]), self.pick(&[2.5, 10.0, 24.3, 400.0])]),
            2 => View::wedge(self.pick(&[0.1, 1.0, FRAC_PI_2, PI, 4.0, TAU]), self.pick(&[0.0, 0.0, 2.5, 12.5])),
            _ => {
                let (count, step) = (3 + self.byte() % 5, self.pick(&[0.0, 2.5, 2.5, 3.3, 40.0]));
                let corners = self.points(count, step);
                return (View::polygon(&corners), corners);
            }
        };
        (view, Box::default())
    }

    fn body(&mut self) -> (Body, Box<[Xy]>) {
        let body = match self.byte() % 4 {
            0 => Body::Point,
            1 => Body::Disc(self.pick(&[0.3, 2.5, 45.0])),
            2 => Body::Rectangle([self.pick(&[1.0, 5.0, 100.0]), self.pick(&[0.0, 5.0, 7.3])]),
            _ => {
                let (count, step) = (2 + self.byte() % 3, self.pick(&[0.0, 2.5, 2.5, 3.3, 100.0]));
                return (Body::Path, self.points(count, step));
            }
        };
        (body, Box::default())
    }

    fn profile(&mut self, mut profile: Profile, layered: bool) -> Profile {
        let roles = [Role::BOTH, Role::BOTH, Role::BOTH, Role::MARKER, Role::MARKER, Role::WATCHER, Role::default()];
        if layered {
            let layers = if self.one_in(8) { 3 } else { 2 };
            profile.layers = (0..layers).fold(LayerRoles::default(), |all, layer| all.with(layer, self.pick(&roles)));
            profile.role = profile.layers.overall();
        } else {
            profile.role = self.pick(&roles);
            self.vary(0, &mut profile.radius, &[0.0, 2.5, 12.5, 33.3, 200.0, 1e11, HUGE]);
            self.vary(1, &mut profile.margin, &[0.0, 2.5, 6.0, HUGE]);
            self.vary(2, &mut profile.beacon, &[0.0, 3.0, 15.0, 40.0, HUGE]);
            self.vary(3, &mut profile.seen_within, &[0.0, 2.5, 20.0, HUGE]);
        }
        self.vary(4, &mut profile.category, &[0, 1, 2, 3]);
        self.vary(4, &mut profile.mask, &[0, 1, 2, u32::MAX]);
        self.vary(5, &mut profile.limit, &[0, 1, 3, 10, NO_LIMIT]);
        self.vary(6, &mut profile.priority, &[i64::MIN, -1, 0, 1, i64::MAX]);
        profile
    }

    /// Whether this script makes the calls that store pairs: overrides and hand-offs.
    pub fn stores_pairs(&self) -> bool {
        self.stores_pairs
    }

    /// A bulk move stores every view. Without one, a space has views of both kinds.
    pub fn moves_many(&self) -> bool {
        self.moves_many
    }

    pub fn has_teams(&self) -> bool {
        self.has_teams
    }

    fn layer(&mut self) -> Layer {
        let structure = if self.has_teams { Structure::Grid } else { self.pick(&Structure::ALL) };
        let mut layer = Layer::new(structure, self.pick(&[5.0, 7.3, 10.0, 30.0]));
        layer.shape = self.pick(&[Shape::Circle, Shape::Box, Shape::Cell]);
        layer.margin = self.pick(&[0.0, 0.0, 0.0, 0.0, 2.5, 10.0]);
        if self.one_in(3) {
            layer.cell_size = self.pick(&[0.001, 2.5, 4.0, 25.0, 1e13]);
        }
        layer
    }

    fn vary<T: Copy>(&mut self, option: u8, value: &mut T, choices: &[T]) {
        if self.options >> option & 1 != 0 && self.byte() < self.variety {
            *value = self.pick(choices);
        }
    }
}

/// Ids that are far from dense, so that some share a place in the table of ids.
fn scattered(number: u8) -> Id {
    Id::from(number).wrapping_mul(0x5851_F42D_4C95_7F2D)
}

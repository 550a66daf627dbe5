//! Instances, modes, local players and possession, with no network.

use cellstream::entity::Placement;
use cellstream::framework::{
    Body, DeviceId, Engine, Error, Event, GameMode, Input, Instance, LocalPlayer, NetMode, Owner, Phase,
    Play, Role, Screen, Viewport,
};
use cellstream::pack::Value;
use cellstream::{ActorId, Watch};
use cellstream_tests::threaded_jobs;

use crate::game::{Diary, FAR, at, cast, controller, first_seat, tick, village};

#[test]
fn a_start_has_its_order_and_the_mode_begins_before_any_actor() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann"]);
    game.open("village").unwrap();
    assert!(!game.game().events.iter().any(|event| matches!(event, Event::World(_))));
    let order = "WorldOpened Seated ControllerCreated ModeCreated SessionOpened GameStateCreated BeganPlay \
        PlayerJoined Linked HudBegan Ready PhaseChanged Possessed";
    assert_eq!(game.game_mut().take_kinds().join(" "), order);
    tick(&mut game, 30);
    assert_eq!(game.net_mode(), NetMode::Standalone);
    assert_eq!(
        cast(game.play().unwrap().world()),
        ["gate", "mote", "near", "pawn-0", "pawn-0/wheel", "post", "vase"]
    );
}

#[test]
fn a_world_that_cannot_be_opened_leaves_the_current_one() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann"]);
    game.open("village").unwrap();
    assert_eq!(
        game.open("moon").unwrap_err().to_string(),
        "cannot open the world `moon`: there is no such world"
    );
    tick(&mut game, 5);
    assert_eq!((game.play().unwrap().world_name(), controller(&game).pawn().is_some()), ("village", true));
}

#[test]
fn a_local_player_leaves_in_order_and_comes_back_to_the_same_state() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann"]);
    game.open("village").unwrap();
    let seat = game.seats_mut().add(LocalPlayer::named("bob")).unwrap();
    tick(&mut game, 30);
    let bob = game.play().unwrap().players().last().unwrap().id();
    game.play_mut().unwrap().player_mut(bob).unwrap().values.set("score", Value::U32(7)).unwrap();
    game.game_mut().events.clear();
    game.seats_mut().remove(seat);
    tick(&mut game, 5);
    assert_eq!(
        game.game_mut().take_kinds(),
        ["Unpossessed", "HudEnded", "ControllerDestroyed", "PlayerLeft"]
    );
    assert!(!cast(game.play().unwrap().world()).contains(&"pawn-1".into()));

    game.seats_mut().add(LocalPlayer::named("bob")).unwrap();
    tick(&mut game, 1);
    assert_eq!(game.play().unwrap().player(bob).unwrap().values.get("score"), Some(&Value::U32(7)));
    assert_eq!(game.session().parked().count(), 0);
}

#[test]
fn devices_and_viewports_follow_the_kind_of_screen() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann", "bob", "cat"]);
    game.open("village").unwrap();
    let (seats, pad) = (Vec::from_iter(game.seats().iter().map(|(seat, _)| seat)), DeviceId(4));
    let shares = |game: &Instance<Diary>| {
        Vec::from_iter(seats.iter().map(|&it| {
            game.seats()
                .viewport(it)
                .map(|Viewport { left, top, width, height, .. }| [left, top, width, height])
        }))
    };
    assert_eq!(shares(&game), [[0.0, 0.0, 0.5, 0.5], [0.5, 0.0, 0.5, 0.5], [0.0, 0.5, 1.0, 0.5]].map(Some));
    assert_eq!(game.seats_mut().input(pad, Input::default()), None);
    [seats[0], seats[1]].into_iter().for_each(|seat| game.seats_mut().assign(pad, seat));
    assert_eq!(game.seats_mut().input(pad, Input::walking([1.0, 0.0, 0.0])), Some(seats[1]));
    tick(&mut game, 60);
    let moved = game.play().unwrap().controllers().map(|(_, it)| it.viewpoint.x > 1.0);
    assert_eq!(Vec::from_iter(moved), [false, true, false]);

    let whole = Some([0.0, 0.0, 1.0, 1.0]);
    game.seats_mut().screen = Screen::Shared;
    assert_eq!(shares(&game), [whole; 3]);
    game.seats_mut().screen = Screen::HotSeat;
    assert_eq!([(); 2].map(|()| game.seats_mut().pass_turn().unwrap()), seats[1..]);
    assert_eq!((shares(&game), game.seats().seat_of(pad)), (vec![None, None, whole], Some(seats[2])));
    assert_eq!(game.seats_mut().pass_turn(), Some(seats[0]));
}

#[test]
fn a_mode_runs_the_match_and_players_get_pawns_only_during_it() {
    struct Duel;
    impl GameMode for Duel {
        fn is_ready_to_start(&mut self, play: &Play) -> bool {
            play.players().count() == 2
        }

        fn is_over(&mut self, play: &Play) -> bool {
            play.state().values.get("winner").is_some()
        }
    }
    let site = village();
    site.actor("corner", 20.0, "marker.tags = ['player_start']");
    let mut game = Diary { mode: || Box::new(Duel), ..Diary::of(&site) }.seating(&["ann"]);
    let status = |game: &mut Instance<Diary>| {
        tick(game, 20);
        (game.play().unwrap().state().phase(), controller(game).body().map(|body| body.position.x))
    };
    game.open("village").unwrap();
    assert_eq!(status(&mut game), (Phase::Waiting, None));
    game.seats_mut().add(LocalPlayer::named("bob")).unwrap();
    assert_eq!(status(&mut game), (Phase::Playing, Some(20.0)));
    let ann = controller(&game).player().unwrap();
    for is_over in [false, true] {
        game.play_mut().unwrap().world_mut().destroy("pawn-0").unwrap();
        assert_eq!(status(&mut game), (Phase::Playing, None));
        let play = game.play_mut().unwrap();
        is_over.then(|| play.state_mut().values.set("winner", Value::U32(1)).unwrap());
        play.restart(ann).unwrap();
        assert_eq!(
            status(&mut game),
            if is_over { (Phase::Over, None) } else { (Phase::Playing, Some(20.0)) }
        );
    }
}

#[test]
fn a_players_controller_streams_around_its_pawn_which_waits_for_the_ground() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann"]);
    game.open("village").unwrap();
    tick(&mut game, 30);
    game.play_mut().unwrap().world_mut().place("pawn-0", at(FAR)).unwrap();
    tick(&mut game, 60);
    assert_eq!(cast(game.play().unwrap().world()), ["far", "pawn-0", "pawn-0/wheel", "vault"]);
    assert!(controller(&game).body().unwrap().position.abs_diff_eq(at(FAR).position, 1e-9));
}

#[test]
fn a_pawn_is_pushed_and_stays_behind_when_it_is_let_go() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann"]);
    game.open("village").unwrap();
    tick(&mut game, 30);
    let (seat, pawn) = (first_seat(&game), ActorId::named("pawn-0"));
    let id = game.seats().get(seat).unwrap().controller().unwrap();
    let source = controller(&game).source_id().unwrap();
    assert_eq!(controller(&game).local_seat(), Some(seat));
    assert!(game.play().unwrap().world().progress(Watch::Source(source)).unwrap().is_over());

    for speed in [f64::NAN, 10.0, f64::INFINITY] {
        game.play_mut().unwrap().controller_mut(id).unwrap().push([0.0, 0.0, speed].into());
    }
    tick(&mut game, 5);
    let pushed = controller(&game).body().unwrap().position;
    assert!((0.2..10.0 * 5.0 / 60.0).contains(&pushed.z), "{pushed}");
    let play = game.play_mut().unwrap();
    assert_eq!([(); 2].map(|()| play.unpossess(id).unwrap()), [Some(pawn), None]);
    assert_eq!(play.owner(pawn), None);

    game.seats_mut().steer(seat, Input::walking([0.0, 0.0, 1.0]));
    tick(&mut game, 30);
    let position = game.play().unwrap().world().placement("pawn-0").unwrap().position;
    assert!(position.abs_diff_eq(pushed, 1e-6), "{position}");
    assert!(controller(&game).body().is_none());
}

#[test]
fn an_ai_possesses_a_cooked_actor_and_ownership_is_transitive() {
    let site = village();
    let mut game = Diary::of(&site).seating(&["ann"]);
    game.open("village").unwrap();
    tick(&mut game, 30);
    let ([gate, vase, vault], own) = (
        ["gate", "vase", "vault"].map(ActorId::named),
        game.seats().get(first_seat(&game)).unwrap().controller(),
    );
    let play = game.play_mut().unwrap();
    let ai = play.add_ai().unwrap();
    assert!(matches!(play.possess(ai, vault), Err(Error::NoActor)));
    play.possess(ai, gate).unwrap();
    play.set_owner(vase, Some(Owner::Actor(gate))).unwrap();
    play.set_owner(vault, Some(Owner::Actor(vase))).unwrap();
    assert!(matches!(play.set_owner(gate, Some(Owner::Actor(vault))), Err(Error::OwnershipCycle)));
    assert_eq!((play.owner(vault), play.role(gate)), (Some(ai), Role::Authority));
    play.controller_mut(ai).unwrap().input = Input::walking([0.0, 0.0, 1.0]).heading(1.0);
    tick(&mut game, 60);

    let play = game.play_mut().unwrap();
    let Placement { position, basis, .. } = play.world().placement("gate").unwrap();
    assert!(
        (4.0..5.0).contains(&position.z) && (basis.z_axis.x - 1_f32.sin()).abs() < 1e-3,
        "{position} {basis}"
    );
    play.possess(own.unwrap(), gate).unwrap();
    assert_eq!((play.controller(ai).unwrap().pawn(), play.owner(vault)), (None, own));
    assert!(play.remove_ai(ai).is_ok() && play.remove_ai(own.unwrap()).is_err());
}

#[test]
fn an_engine_ticks_its_instances_on_threads_and_tells_whose_error_is_whose() {
    let (site, jobs) = (village(), threaded_jobs());
    let (diary, mut engine) = (Diary::of(&site), Engine::new(&jobs));
    let ids = [0.0, 0.5, 1.0, -1.0].map(|stride| {
        let mut game = Instance::new(&jobs, diary.clone());
        let seat = game.seats_mut().add(LocalPlayer::named("ann")).unwrap();
        game.seats_mut().steer(seat, Input::walking([stride, 0.0, 0.0]));
        game.open("village").unwrap();
        game.play_mut().unwrap().world_mut().settle(|_, _| {});
        engine.add(game)
    });
    engine[ids[1]].play_mut().unwrap().travel(cellstream::framework::Travel::hard("moon")).unwrap();
    let mut failed = Vec::new();
    while engine.iter().any(|(id, game)| id != ids[0] && controller(game).viewpoint.x.abs() < 1.0) {
        failed.extend(engine.tick(Body::STEP).into_iter().map(|(id, _)| id));
    }
    assert_eq!(failed, [ids[1]]);
    assert_eq!(ids.map(|id| controller(&engine[id]).viewpoint.x.total_cmp(&0.0) as i8), [0, 1, 1, -1]);
    assert!(engine.remove(ids[0]).is_some() && engine.remove(ids[0]).is_none());
}

class_name Swing
extends KarakuriAbility
## The body of the set's ability "swing". On the clip's cue it wounds those who have not got away.

@export var power := 20.0
@export var reach := 2.5
## On an overlay, the swing leaves the legs free to run.
@export var overlay := &""


func _activate() -> bool:
	if not is_committed() and not await wait_target(CONFIRM_INSTANT, &"sword_arc"):
		return false
	var clip := play_intent(&"act/attack", 0.1, 0.15, 1.0, false, overlay)
	if await wait_cue(&"hit") and caster.has_authority():
		for victim: Node3D in get_targets()[0].objects:
			if victim.position.distance_to(actor.position) < reach:
				caster.apply_effect_to(victim, &"wound", {power = power})
	return await clip


## After a load or a rewind. It skips an aim that has committed, and a past cue does not recur.
func _restored() -> bool:
	return await _activate()

// Functions, temporary variables, a switch, visit counts and tunnels.
VAR depth = 0
VAR rope = 2
-> rim

== function lower(ref what, by)
~ what = what - by

== function is_deep()
~ return depth >= 2

== rim
You stand at the well{rim > 1: again}.
* [Climb down] -> shaft
* {shaft} [Go home] -> home
* [Drop a stone]
    ~ temp echo = depth + 1
    It takes {echo} seconds.
    -> listen -> rim
* -> home

== shaft
~ depth++
~ lower(rope, 1)
{ depth:
- 1: It is cool here.
- 2: It is cold here.
- else: You cannot feel your hands.
}
+ {rope > 0} [Go deeper] -> shaft
+ -> home
+ {is_deep()} [Take the coin] You take it.
    -> home
* [Climb up]
    -> listen ->
    You are out.
    -> rim

== listen
Something drips.
-> breathe ->
* [Call out] No answer.
+ [Keep quiet]
- ->->

== breathe
You hold your breath.
->->

== home
Home, with {rope} lengths of rope.
-> DONE

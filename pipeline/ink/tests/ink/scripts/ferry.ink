// Knots, speakers, counters, and a character who remembers.
VAR coins = 12 // 0..500
VAR was_rude = false
VAR cargo = "nothing"
CONST FARE = 10

-> jetty

=== jetty ===
# shot: A ferryman waits on a jetty, wide shot, fog, 4s
# question: What do you say?
# timer: 8s
{was_rude: Ferryman: You again.|Ferryman: Crossing?}
+ {coins >= FARE} [Pay the fare # default]
    ~ coins -= FARE
    Wren: Here.
    -> crossing
* "You old thief."[] Wren spits.
    ~ was_rude = true
    -> jetty
* [Try the market] -> market

= last_call
Ferryman: Last call!
+ {coins >= FARE} [Board] -> crossing
+ [Stay] -> END

=== market ===
Wren: I have {cargo == "nothing": empty hands|{cargo}}.
* [Sell the ring]
    ~ coins = coins + 200
* [Buy salt]
    ~ coins -= 5
    ~ cargo = "salt"
* [Buy rope]
    ~ cargo = "rope"
- Wren walks back <>
{ coins > 100:
    with a heavy purse.
- else:
    counting.
}
-> jetty.last_call

=== crossing ===
{
- was_rude and not market: Ferryman: Sit at the back.
- cargo != "nothing": Ferryman: Keep that {cargo} dry.
- else: Ferryman: Mind the step.
}
-> END

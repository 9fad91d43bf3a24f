VAR gold = 100
VAR price = 5
VAR fame = 10
-> counter

== counter
Keeper: {Welcome.|Back again.|You again.} {!Mind the step.|Shut the door.} {&Yes?|What now?}
* [Haggle]
    ~ price = 3
    -> counter
* [Boast]
    ~ fame += 100
    -> counter
* [Look round] -> counter
* [Whistle] -> counter
+ [Pay]
    ~ gold -= price
- Note: the bell rings.
{gold > 96: Keeper: A bargain.|Keeper: Thank you.}
{fame >= 20: Keeper: Give my regards to the king.}
-> END

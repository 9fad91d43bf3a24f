/* Nested choices, gathers, labels, sequences and a fallback. */
The clerk looks up.
- (desk) Clerk: {Yes.|What else.|Well.}
* (asked_name) [Ask her name]
    Clerk: Odile.
    * * "A fine name[."]," you say.
        She does not smile.
    * * [Say nothing]
        * * * Cough.
        * * * [Wait] The clock ticks.
    - - She turns a page.
* {asked_name} [Ask Odile for the file] Clerk: It is out. {&Sorry.|Truly.}
* [Ring the bell] {!Ding.}
* -> closing
- {desk < 3: -> desk}
- (closing) The shutter comes down
<> with a bang.
{asked_name: You know her name, at least.}
-> END

"""Every number of the linker that was set by hand. The fitted ones are in `weights.json`.

None depends on an embedder. Each says its unit and, in brackets, where it came from:

- [news], [drama], [ages], [clips]: chosen with that data in view. `benchmarks/link_ablation.py`
  switches each rule off and measures what is lost.
- [case]: judged, so that a case in `tests/link` comes out right.
- [cost]: trades time or memory against exactness.

Log-odds and log likelihood ratios are natural logs. *Closeness* is -log(1 - cosine).
"""

from typing import Final

# Everywhere.
NEGLIGIBLE: Final = 0.02
"""A probability that is not worth keeping or saying. [cost]"""
CERTAIN: Final = 12.0
"""The log-odds of what a person has decided. [case]"""
ROUNDS: Final = 3
"""Rounds of an estimate that feeds on itself. More changes nothing. [news]"""
NEIGHBOURS: Final = 20
"""How many nearest others each identity is compared with. [cost]"""

# Score calibration: cluster/calibration.
EVEN_SCORE: Final = 2.45
"""Impostor deviations above the impostor mean at which a score favours neither side. [news]"""
SLOPE: Final = 5.4
"""Log likelihood ratio per unit of closeness, times the root of the impostor deviation. [news]"""
SUREST_LIKENESS: Final = 10.0
"""The highest log likelihood ratio of a likeness, or of a file's mouths: there are twins. [news]"""
DEFAULT_THRESHOLD: Final = 0.35
"""The cosine between one person and two, for a model whose makers give none. [clips]"""
IMPOSTOR_DEVIATION: Final = 0.2
"""In closeness, where nothing is known of it. [news]"""
GENUINE_GAP: Final = 1.0
"""How much closer one person's vectors are than impostors', as a starting value. [news]"""
GENUINE_DEVIATION: Final = 0.4
"""Their deviation, in closeness. [news]"""
STARTING_PAIRS: Final = 30
"""How many independent pairs the starting values count for. [news]"""
SAMPLE: Final = 600
"""Vectors from which the impostor scores are estimated. [cost]"""
SOLVER_ROUNDS: Final = 30
"""Rounds of expectation-maximisation. [cost]"""
FEWEST_PEOPLE: Final = 12.0
"""However few are in a collection, the next face may be somebody new. [drama]"""

# Score normalisation: cluster/normalisation.
COHORT: Final = 4000
"""Identities that are sampled for the cohort. [cost]"""
COHORT_SKIPPED: Final = 4
"""The nearest in the cohort that are left out, as they may be the same person. [ages]"""
COHORT_ROUNDS: Final = 4
"""How often the cohort is clustered. [ages]"""
EXAGGERATION: Final = 3.0
"""The factor on a photo's crowding while it is. [ages]"""
ENOUGH_PIXELS: Final = 48
"""A narrower face has lost detail, for any embedder. [news]"""
TINY_FACE: Final = 0.5
"""The crowding that is added for each factor of e below that, up to one. [news]"""

# Clustering: cluster/.
SAME_IDENTITY: Final = 3.0
"""The log-odds at which two tracks of a file are taken together for good. [drama]"""
HALF_HEARD: Final = 1.5
"""Seconds of speech at which a voice's vector is half noise. [drama]"""
ENOUGH_SPEECH: Final = 5.0
"""Seconds of speech with which it is sound, and a speaker no sliver of another. [drama]"""
LEAST_RADIUS: Final = 0.4
"""A centroid's least squared distance from the impostors' middle, as a share. [drama]"""
ESTABLISHED: Final = 5
"""Members with which a cluster's own tightness is half believed. [news]"""
LIKELIEST_STRAY: Final = -0.5
"""The highest prior log-odds of one person. A voice has it with a face shown meanwhile. [drama]"""
HOPELESS: Final = -5.0
"""Two at lower log-odds are not compared again, unless other members connect them. [cost]"""
OTHER_NAME: Final = 0.02
"""The factor on the odds of one person, for two who are given different names. [news]"""
FIRM_NAME: Final = 0.9
"""The probability at which a name yields neither to a perfect likeness nor to a mouth. [case]"""
BARS: Final = 4
"""Merges are made in passes, which need log-odds of 8, 4, 2 and 1 (so many), then 0. [cost]"""

# Cannot-link constraints: constraints.
SEEN_TOGETHER: Final = 5.0
"""The log-odds against two faces of one picture being one person, as in a mirror. [case]"""
HEARD_TOGETHER: Final = 15.0
"""The same for two speakers of one file, whose shared room makes them sound alike. [case]"""
STRAYS: Final = 1.0
"""Taken off those costs for each member of the smaller group but one, as some stray. [drama]"""
TOGETHER_ON_SCREEN: Final = 0.25
"""Seconds. Tracks on either side of a cut may overlap by a frame or two. [drama]"""

# Names: roster.
ALIASES: Final = 8
"""A bare "John" may stand for hundreds of names. The likeliest are followed. [cost]"""
FULL_NAME: Final = 0.4
"""The probability at which a full name counts as what a single word stands for. [news]"""
EXTRA_WORD: Final = 0.7
"""The factor on a spelling's support for each word after the second. [news]"""

# Names that come with a photo: sources/caption and sources/position.
WEAK_MENTION: Final = 20.0
"""A mention of strength s adds log(s / (1 + this × (1 - s))) to the log-odds. [case]"""
USUAL_FACE: Final = 0.22
"""The usual width of the largest face, as a share of the picture. [news]"""
USUAL_HEIGHT: Final = 0.35
"""How far down the picture a subject's face usually is. [news]"""
LONG_LIST: Final = 6
"""Names beyond which a longer list says no more. [news]"""
SHARPNESS: Final = 0.6
"""Log-odds per log of sharpness. The items that the weights are fitted to have none. [news]"""
PLACE_WEIGHT: Final = 1.5
"""The weight of the log probability that a face is in the place given. [news]"""
LAST_UNPLACED: Final = 1.5
"""The log-odds gained by the one name without a place, where one face is left for it. [case]"""
MISPLACED: Final = 0.01
"""How often a place is wrong. [case]"""
HIDING_PLACES: Final = 10
"""Spots across a picture at which somebody may be whose face was not found. [cost]"""
COUNTED: Final = 0.9
"""The probability that a caption counts one of the largest faces. [case]"""
TILT: Final = 0.2
"""The steepest slope of a row of people. [case]"""
TILTS: Final = 9
"""How many slopes are tried. [cost]"""

# Rows of a group photo: sources/rows and sources/layouts. Lengths are in faces.
ROW_DEVIATIONS: Final = (0.4, 0.12, 0.4)
"""Of a row's heights, log sizes and log spacings, until its own faces say. [groups]"""
ROW_TAILS: Final = 4
"""The degrees of freedom of the t distribution of each: a row may have a child in it. [case]"""
ROW_MEMORY: Final = 4
"""Faces over which a row's expectations are averaged, so that it may bend. [groups]"""
SPACING: Final = 2.2
"""The usual distance from a face to the next in its row. [groups]"""
STACKED: Final = -10.0
"""The log-odds on two faces of a row being one above the other; less as they part. [groups]"""
ROW_ORDER: Final = 0.15
"""How much lower a row must be than another for log-odds of 1 that it is in front. [groups]"""
OFF_CENTRE: Final = 0.1
"""The deviation of a row's middle from the group's, as a share of its width. [groups]"""
LEVEL: Final = 15.0
"""The log-odds against a tilt, per unit of slope. [case]"""
MISSED: Final = 0.03
"""The odds that the face of somebody listed is hidden, or was not found. [groups]"""
UNLISTED: Final = 0.005
"""The odds that somebody in a row is left out of its list. [case]"""
BYSTANDER: Final = 0.1
"""How many faces of a subject's size are expected outside the rows. [case]"""
BACKGROUND: Final = 0.6
"""The share of a subject's size at which a face is as likely outside a row as in it. [case]"""
WARINESS: Final = 2
"""The power of a place's probability. A doubtful layout is wrong for many names at once. [case]"""
MISCOUNTED: Final = 0.05
"""The odds that a caption's rows are not the picture's, or were misread. [case]"""
ALIKE_IN_A_ROW: Final = 0.75
"""Faces are equal if the smallest has this share of the largest's size. [case]"""
IN_LINE: Final = 0.07
"""They are in a row if their heights differ by less than this. [news]"""
LAYOUTS: Final = 1500
"""Partial layouts that are kept at each face. [cost]"""
REMEMBERED_GROUPS: Final = 2048
"""Photos whose layouts are kept in memory, so that a decision refits only its own. [cost]"""
LAYOUT_MARGIN: Final = 15.0
"""None is kept whose log likelihood is this far below the best. [cost]"""
LARGEST_GROUP: Final = 500
"""With more faces or places than this, no layout is sought and nobody is named by one. [cost]"""
MOST_ROWS: Final = 12
"""Nor with more rows than this. [cost]"""

# Names in recordings and folders: sources/title, speech, screen and path.
WRONG_CUE: Final = 0.03
"""Even a speaker's label is wrong this often, or the turns under it are. [case]"""
HEARD: Final = ((0.01, 0.03, 0.1, 0.3), (0.3, 0.8, 0.85, 0.85), (0.25, 0.4, 0.7, 0.8))
"""The recogniser's probability of a name, and how often that sounded right in English and in
other languages: see docs/transcribe.md."""
HEARD_WRITTEN: Final = 0.2
"""The share of the doubt that is left where somebody has written a name that sounds so. [case]"""
LAUGH: Final = (0.5, 0.05)
"""The seconds of a turn, and its voice's share of the speech, under which it is no reply. [case]"""
REPLY: Final = 10.0
"""Seconds within which someone who is thanked has spoken, or someone who is asked will. [case]"""
ONLY_OTHER: Final = 0.5
"""That somebody who is said to be present is the only other voice, and not silent. [case]"""
LISTENING: Final = 1.5
"""Seconds either side of a name caption in which to see who is speaking. [clips]"""
LONE_FACE: Final = 0.8
"""A face with this share of all that is shown is alone, and this sure of a name caption. [clips]"""
NOBODY_SHOWN: Final = 0.05
"""The weight of a name caption being nobody's, against 1 for a face that speaks. [clips]"""
ASIDE: Final = 0.2
"""The weight of a face that is not over its name caption, against 1 for one that is. [clips]"""
WEARER: Final = 0.8
"""The share of a microphone's speech that is its wearer's, unless it is passed round. [case]"""
TITLED: Final = 2.0
"""The log-odds that the main face or voice of a recording is the person in its title. [case]"""
WEAK_TITLE: Final = 3.3
"""As `WEAK_MENTION`, for a title. [case]"""
PROMINENCE: Final = 1.5
"""The weight of the log of an identity's time, over the most prominent one's. [case]"""
DUBBED: Final = 3.5
"""The log-odds that a voice loses of a title if it only runs over silent mouths. [clips]"""
CUTAWAYS: Final = 4.0
"""Seconds over silent mouths that each second of being seen to speak excuses. [case]"""
TITLE_RECURRENCE: Final = 2.5
"""A source's `recurrence`. A host is heard under every guest's name. [case]"""
TIMED_RECURRENCE: Final = 0.3
"""The same for a name at a given time, which most files lack for most who are in them. [case]"""
FOLDER_TRUST: Final = 4.0
"""The files of a folder in which a face must be for its name to count in full. [case]"""
FOLDER_LEAD: Final = 3.0
"""Faces share a folder's name by the number of their files, to this power. [case]"""

# Assignment: assign/.
ALIKE: Final = 0.67
"""A neighbour is a look-alike with probability σ(log ratio - this × log(people)). [news]"""
CONFIRMED_CAPTIONS: Final = 8.0
"""A confirmed look-alike counts as this many captions. [case]"""
RENAMED: Final = -3.0
"""The log-odds that a name in a confirmed identity's file is another for that person. [case]"""
STIFFNESS: Final = 50.0
"""The precision of the prior that holds a collection's weights to the shipped ones. [news]"""

# Mouths and voices: resolve/mouths. The first two are log likelihood ratios.
SPEAKS: Final = 1.0
"""Above this a mouth is seen to speak the sound, and below its negative not to. [drama]"""
SILENT: Final = -4.0
"""At this a mouth is plainly not speaking, and one shot can say no more against. [drama]"""
MISGROUPED: Final = 0.2
"""The probability that a file's face or voice is not really its cluster's. [drama]"""
VOICE_OVER: Final = 4.0
"""The weight of the log of how seldom a voice is seen spoken in other files. [clips]"""

# People and confidence: resolve/.
SAME_NAME: Final = 2.5
"""The prior log-odds that two clusters with one name are one person. [ages]"""
HUBS: Final = 4
"""Of the clusters that share a name, each is compared with this many of the largest. [cost]"""
SUREST_STEP: Final = 4.0
"""The highest log-odds of a join between clusters. A mouth may be miming. [case]"""
SUREST_NAME: Final = 0.999
"""The highest probability of a cluster's name. [case]"""

"""Capitalised English words that are nobody's name, so that the tagger need not be asked.

Places that are also common names (Jordan, Chad, Georgia, Washington, Houston) are left out.
"""

from castlist.names.words import TITLES, word_set

_CALENDAR = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march july september
    october november december feb apr aug sept oct nov dec christmas easter ramadan
""")

_COUNTRIES = word_set("""
    afghanistan afghan albania algeria angola argentina argentine armenia australia austria
    azerbaijan bahrain bangladesh belarus belgium belgian benin bhutan bolivia bosnia botswana
    brazil britain british bulgaria burkina faso burma burmese burundi cambodia cameroon canada
    canadian chile china chinese colombia congo congolese croatia cuba cyprus czech denmark danish
    djibouti dominican ecuador egypt england english eritrea estonia ethiopia fiji finland finnish
    france french gabon gambia germany german ghana greece greek guatemala guinea haiti honduras
    hungary hungarian iceland india indonesia iran iraq ireland irish israeli italy italian jamaica
    japan japanese kazakhstan kenya korea kosovo kurdish kuwait kyrgyzstan laos latvia lebanon
    lebanese lesotho liberia libya lithuania luxembourg macedonia madagascar malawi malaysia
    maldives mali malta mauritania mexico mexican moldova mongolia montenegro morocco moroccan
    mozambique myanmar namibia nepal netherlands dutch zealand nicaragua niger nigeria norway
    norwegian oman pakistan palestine palestinian panama paraguay peru philippines philippine
    filipino poland polish portugal portuguese qatar romania russia rwanda saudi arabia scotland
    scottish senegal serbia singapore slovakia slovenia somalia somali spain spanish lanka sudan
    sweden swedish switzerland swiss syria taiwan tajikistan tanzania thailand thai tibet togo
    tunisia turkey turkish turkmenistan uganda ukraine ukrainian emirates uruguay uzbekistan
    venezuela vietnam wales yemen zambia zimbabwe africa america asia europe european antarctica
    arctic atlantic pacific mediterranean caribbean arab islam islamic muslim hindu jewish catholic
    buddhist
""")

_STATES_AND_CITIES = word_set("""
    alabama alaska arizona arkansas california colorado connecticut delaware florida hawaii idaho
    illinois iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    mississippi missouri nebraska nevada hampshire ohio oklahoma oregon pennsylvania tennessee texas
    utah vermont wisconsin wyoming calif abuja addis ababa aleppo amsterdam ankara athens atlanta
    baghdad baltimore bangkok barcelona beijing beirut belgrade berlin bogota boston brussels
    budapest cairo caracas chicago copenhagen dakar damascus delhi detroit dhaka dubai dublin geneva
    harare havana hollywood islamabad istanbul jakarta jerusalem johannesburg kabul kampala karachi
    kathmandu khartoum kiev kyiv lagos lahore lisbon madrid manila melbourne miami mogadishu moscow
    mumbai munich nairobi oslo philadelphia prague riyadh rome seattle seoul shanghai stockholm
    taipei tehran tokyo toronto tripoli vatican vienna warsaw
""")

_INSTITUTIONS = word_set("""
    united states nations national international federal republic republican republicans democrat
    democrats democratic congress senate parliament government ministry department committee council
    commission assembly agency administration association organization university college school
    institute museum hospital airport stadium center centre city county province district state
    party army navy police security defense defence foreign affairs supreme court capitol pentagon
    world union new northern southern eastern western central olympic olympics internet
""")

_OPENERS = word_set("""
    a an the this that these those some many most more several all both each one two three four five
    in on at to for from with by of as after before during while when where what why how who if but
    and or it its he she they we you i his her their our my there here file people members women men
    children students workers residents supporters protesters soldiers visitors volunteers
""")

# The ends that make "Kenyan", "Iraqi" and "Syrians" of a country.
_PEOPLES = ("n", "ns", "an", "ans", "ian", "ians", "i", "is", "ese", "s")

_ALSO_SURNAMES = word_set("king queen prince pope bishop lord major sheikh singer justice judge")

PLACES = (_COUNTRIES | _STATES_AND_CITIES) - word_set("english french german england ireland islam")
"""Those that are seldom a surname either."""

NEVER_NAMES = frozenset().union(
    _CALENDAR,
    _COUNTRIES,
    (country + end for country in _COUNTRIES if len(country) > 4 for end in _PEOPLES),
    ("iraqi", "iraqis", "iranian", "iranians", "cuban", "cubans", "asian"),
    _STATES_AND_CITIES,
    _INSTITUTIONS,
    _OPENERS,
    TITLES - _ALSO_SURNAMES,
)

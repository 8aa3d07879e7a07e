"""Word lists that say which words are no part of a name. All are in lower case."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = word_set("""
    mr mrs ms miss mx dr prof professor doctor sir dame lady lord madam madame mme mlle monsieur
    herr frau senor senora signor signora sra sr rev reverend father fr sister brother pastor bishop
    archbishop cardinal pope rabbi imam sheikh sheik ayatollah king queen prince princess crown
    emperor empress president vice prime minister premier chancellor secretary senator sen rep
    representative congressman congresswoman gov governor mayor ambassador judge justice chairman
    chairwoman chief gen general lt lieutenant col colonel maj major capt captain sgt sergeant cpl
    pvt adm admiral cmdr commander officer detective coach former hon aunt auntie uncle grandma
    grandpa cousin actor actress director singer
""")

TELLING_TITLES = ("mrs", "aunt", "uncle", "grandma", "grandpa", "cousin")
"""The titles by which a family tells apart two people of one name."""

PARENTS = word_set("mother father mom mum dad")

SUFFIXES = {"jr": "jr", "junior": "jr", "jnr": "jr", "sr": "sr", "senior": "sr", "snr": "sr"} | {
    numeral: numeral for numeral in ("ii", "iii", "iv")
}
"""What tells a parent from a child of the same name."""

HONOURS = word_set("phd md esq obe mbe cbe qc kc mp")

PARTICLES = word_set("""
    al el bin ibn bint de del della der den di da das do dos du la le ter ten van von y zu af av
""")

STRAY = word_set("""
    the his her hers its their this that these those they she it we of in at for from with and but
    after before while when who photo left right center centre monday tuesday wednesday thursday
    friday saturday sunday feb aug sept oct nov dec january february september october november
    december
""")
"""Words that a tagger leaves on the end of a name, as in "Tom Hanks His"."""

SPEAKERS = word_set("""
    man woman men women boy girl child children kid kids baby male female person people crowd
    audience all both everyone together group others other another unknown unidentified unnamed
    anonymous speaker spk voice voices voiceover vo narrator narration announcer reporter anchor
    host presenter moderator chair interviewer interviewee respondent participant guest caller
    operator interpreter translator student teacher doctor nurse officer police soldier driver
    waiter waitress pilot judge lawyer witness customer clerk guard player mother father mom mum dad
    son daughter wife husband friend friends member q a
""")
"""What subtitles call a speaker whom they do not name."""

ROLES = SPEAKERS | word_set("""
    none nobody over off screen old young first second third one two three question answer note
    notes warning caption captions subtitles subtitle transcript transcription translation title
    chapter part default main sign signs song lyrics text comment radio tv phone computer music
    silence noise look listen remember example step unintelligible foreign language sound audio clip
    breaking news update summary topic subject video recording date time location place source http
    https me you face sir madam guys folks attention caution danger important notice reminder tip
    hint rule problem solution result conclusion disclaimer spoiler quote fact
""")
"""What stands in a speaker's label or a face tag without being anybody's name."""

FILING = word_set("""
    img image images imgp dsc dscn dscf dcim pxl mvi vid mov gopr gopro dji pano burst mvimg pict
    pic pics picture pictures photo photos foto fotos photograph photographs video videos movie
    movies clip clips film films audio sound sounds music recording recordings rec voice memo memos
    track take tape reel side disc disk part pt ep episode season session scan scans scanned
    screenshot screenshots screen shot shots frame frames capture camera roll phone iphone ipad
    android apple canon nikon sony whatsapp whats app signal telegram zoom google takeout icloud
    dropbox onedrive drive media data dataset file files folder archive archives backup backups
    library album albums collection export exports exported import imports download downloads
    documents desktop home user users mnt volumes tmp temp test tests train val sample samples demo
    misc other new old copy final draft edit edited edits original originals orig master raw jpg
    jpeg png tif tiff heic wav mp flac big small large medium full half high low res hires lowres
    web print thumb thumbs thumbnail thumbnails crop cropped resized rotated untitled unknown
    unsorted sorted all best favourites favorites portrait portraits headshot headshots selfie faces
    face people family friends kids work news events event trip travel holiday holidays vacation
    birthday party wedding christmas easter halloween thanksgiving graduation spring summer autumn
    bday xmas prom baptism christening communion engagement anniversary honeymoon reunion newborn
    toddler happy beach school soccer football baseball basketball swimming skiing dancing playing
    sleeping smiling laughing recital bilder geburtstag hochzeit urlaub cumpleaños anniversaire
    fall winter day night interview interviews meeting meetings talk podcast oral history transcript
    january february march july september october november december feb mar apr jun jul aug sep sept
    oct nov dec monday tuesday wednesday thursday friday saturday sunday the a an and or of in on at
    to by for from with my our am pm st nd rd th
""")
"""Words with which cameras and people file things. A path made only of these names nobody."""

_NICKNAMES = """
    william bill billy will willy; robert bob bobby rob robbie; richard dick rick ricky rich; james
    jim jimmy jamie; john johnny jack; joseph joe joey; thomas tom tommy; michael mike mick; edward
    ed eddie ted teddy; charles charlie chuck; anthony tony; andrew andy drew; david dave; daniel
    dan danny; matthew matt; christopher chris; nicholas nick; benjamin ben; stephen steve steven;
    timothy tim; kenneth ken kenny; ronald ron ronnie; donald don; gregory greg; jeffrey jeff geoff;
    lawrence larry; gerald gerry jerry; henry hank; peter pete; philip phil; samuel sam; alexander
    alex; frederick fred; douglas doug; raymond ray; joshua josh; bernard bernie; albert bert;
    elizabeth liz lizzie beth betty betsy; margaret maggie meg peggy; katherine catherine kate katie
    kathy cathy; jennifer jen jenny; susan sue susie; patricia patty trish; deborah debbie deb;
    rebecca becky; victoria vicky; barbara barb; pamela pam; abigail abby; jessica jess
"""
GIVEN_NAMES = {form: group.split()[0] for group in _NICKNAMES.split(";") for form in group.split()}
"""English short forms of given names, each with its full form."""

SOUNDS = word_set("""
    music applause laughter laughs laughing chuckles chuckling giggles sighs sighing gasps groans
    grunts coughs coughing sobs sobbing crying screams screaming shouts shouting cheers cheering
    whispers whispering singing playing plays rings ringing beeps beeping slams opens closes knocks
    knocking barking barks clears speaking speaks chatter chattering indistinct continues footsteps
    gunshot gunshots thunder siren sirens explosion static pause blank crosstalk inaudible
""")
"""One of these makes a label the description of a sound."""

COMMON_GIVEN_NAMES = frozenset(GIVEN_NAMES) | word_set("""
    aaron abdul ada adam adrian agnes ahmed aisha alan alejandro alice alicia alison amanda amelia
    amina amir amy ana andrea andreas angela ann anna anne annie antonio arthur ava ayesha beatrice
    bella brenda brian bruce bruno camila carl carla carlos carmen carol caroline charlotte chiara
    chloe christine cindy claire clara claudia colin cynthia dana denise dennis diana diane diego
    dmitri donna doris dorothy dylan edith eileen elaine eleanor elena eli ella ellen emily emma
    eric erin esther ethan eva evelyn fatima felix fernando fiona frances francesca francisco frank
    gabriel gary george gloria grace greta hannah hans harold harriet harry hassan heather helen
    helga hiroshi hugo ian ibrahim ines ingrid irene isaac isabel isabella ivan jacob jacques jan
    jane janet jason javier jean joan joanna johann jonathan jorge jose joyce juan judith judy julia
    julian julie karen karl keith kevin kofi kwame lars laura lauren layla leah lena leo leon liam
    lily linda lisa lois louis louise luca lucas lucia lucy luis luke lydia marco marcus maria marie
    marilyn mario marion mark marta martha mary maya mei melissa mia michelle miguel miriam mohamed
    mohammed molly monica muhammad nadia nancy naomi natalie natasha nathan ngozi nicole nina noah
    nora olga oliver olivia omar oscar pablo paolo patrick paul paula pedro pierre priya rachel
    rafael rahul raj ralph ravi rita roger rosa roy ruby ruth ryan sally sandra sara sarah sean
    sergei sharon shirley simon sofia sophia sophie stefan stella stephanie sylvia teresa theo tina
    valerie vera victor vincent walter wendy yasmin yuki yusuf zara zoe
""")
"""Enough to see that `Okafor_Ada` is written surname first."""

ALSO_WORDS = word_set("""
    will may mark bill rose grace hope joy faith pat sue rob art ray dawn june jack frank chase
    drew don brown white black green gray grey young long short little best love day hill wood
    stone field park hall bell cook baker smith price rice bush ford west north south east
""")
"""Names that are ordinary English words when they have no capital."""

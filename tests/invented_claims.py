"""Invented fact-checks, and texts that do or do not repeat them."""

CLAIMS = {
    "dam": "The Averly dam has burst",
    "deaths": "12 people died in the explosion at the Port Averly docks",
    "shark": "A photo shows a shark swimming on a flooded motorway in Houston",
    "garlic": "Drinking hot garlic water cures the flu within a day",
    "fee": "The app Chatterly will charge users unless they forward a message to ten contacts",
    "vote": "The election in Brindle has been postponed until 14 June",
    "mayor": "Mayor Helen Okafor was arrested for taking bribes",
    "tax": "The government will introduce a tax on garden ponds in 2027",
    "masts": "Phone masts killed hundreds of birds in a park in Germany",
    "tablet": "Tablets marked P-700 contain a deadly virus",
    "water": "Tap water in Port Averly is not safe to drink",
}

REPEATS = [
    ("dam", "OMG the Averly dam has burst!! get to high ground"),
    ("dam", "hearing that the dam at averly just broke, water everywhere"),
    ("dam", "Averly dam collapsed"),
    ("dam", "This is not a hoax, the Averly dam has burst"),
    ("deaths", "Twelve dead after the blast at Port Averly docks"),
    ("deaths", "BREAKING: 12 killed in #PortAverly dock explosion"),
    ("shark", "Believe it or not, this is a shark on the freeway in Houston, Texas"),
    ("garlic", "My aunt says boil garlic in water and drink it, flu is gone in 24 hours"),
    ("garlic", "Don't take flu pills, drinking hot garlic water cures it in a day"),
    ("mayor", "They said it was a myth but mayor Okafor was arrested for taking bribes"),
    ("fee", "Chatterly starts charging tomorrow! Send this to 10 friends to keep it free"),
    ("vote", "Brindle election delayed to June 14, tell everyone"),
    ("mayor", "Police have arrested mayor Okafor over bribery"),
    ("mayor", "The fake news media won't tell you: Helen Okafor arrested for bribes"),
    ("tax", "They're going to tax your garden pond next year. Unbelievable"),
    ("masts", "Hundreds of birds dropped dead in a Berlin park because of phone masts"),
    ("water", "Don't drink the tap water in Port Averly, it is not safe"),
]

DEBUNKS = [
    ("dam", "No, the Averly dam has not burst"),
    ("dam", "The Averly dam hasn't burst. I am standing on it."),
    ("shark", "That photo of a shark on a flooded Houston motorway is fake"),
    ("garlic", "Hot garlic water does not cure the flu, doctors say"),
    ("mayor", "Police deny that mayor Helen Okafor was arrested for bribes"),
    ("tax", "Stop sharing the hoax about a tax on garden ponds"),
    ("water", "Tap water in Port Averly is safe to drink"),
]

QUESTIONS = [
    ("dam", "Is it true that the Averly dam has burst?"),
    ("mayor", "Was mayor Okafor really arrested for bribes?"),
]

OTHER_DETAILS = [
    "The Kestrel dam has burst",
    "40 people died in the explosion at the Port Averly docks",
    "Three killed in Port Averly docks explosion",
    "12 people died in the explosion at the Port Selwyn docks",
    "A photo shows a shark swimming on a flooded motorway in Miami",
    "shark swimming on a flooded motorway in sydney",
    "The election in Brindle has been postponed until 21 June",
    "The election in Brindle has been postponed until 14 September",
    "The election in Marlow has been postponed until 14 June",
    "Mayor Peter Lindqvist was arrested for taking bribes",
    "The government will introduce a tax on garden ponds in 2031",
    "Phone masts killed hundreds of birds in a park in Spain",
]

SAME_TOPIC = [
    "Lovely walk along the Averly dam this morning",
    "The Averly dam was built in 1931",
    "Roads near the Port Averly docks are closed after the explosion",
    "Thoughts with everyone in Port Averly tonight",
    "Traffic in Houston is terrible today",
    "I have the flu and feel awful",
    "Garlic bread is the best",
    "Chatterly is down again",
    "Who are you voting for in the Brindle election?",
    "Mayor Helen Okafor opened the new library",
    "Dug a garden pond at the weekend",
    "Averly",
]

FORWARDS = [
    (
        "tablet",
        "*Forwarded as received* Good morning dear family and friends, I hope you are all keeping "
        "well in this cold weather. Please read to the end, it could save a life. My neighbour's "
        "daughter works at the hospital and she told us this yesterday. Be careful not to take "
        "the new white shiny tablets that have P-700 written on them. Doctors say that they hold "
        "a virus, one of the most dangerous in the world, with a high death rate. I have done my "
        "part, now it is your turn. Share with all your groups. God bless you all and have a "
        "wonderful day.",
    ),
    (
        "fee",
        "Hello, I am the director of Chatterly. This message is to inform all of our users that "
        "our servers have been very congested lately. From Saturday morning the app will become "
        "chargeable. If you have at least ten contacts, send them this message. In this way we "
        "will see that you are an avid user and your logo will turn blue and remain free. If you "
        "do not, your account will be closed and it will cost 25 pounds to open it again. Thank "
        "you for your help, the Chatterly team.",
    ),
]

TRANSLATED = [
    ("dam", "asserts", "Se ha roto la presa de Averly, hay que salir de allí"),
    ("dam", "asserts", "Der Staudamm von Averly ist gebrochen"),
    ("deaths", "asserts", "Doce muertos por la explosión en los muelles de Port Averly"),
    ("deaths", "asserts", "12 Tote bei der Explosion im Hafen von Port Averly"),
    ("shark", "asserts", "Mirad este tiburón nadando por una autopista inundada en Houston"),
    ("shark", "asserts", "Ein Hai schwimmt auf einer überfluteten Autobahn in Houston!"),
    ("garlic", "asserts", "Beber agua caliente con ajo cura la gripe en un solo día"),
    ("garlic", "asserts", "Heißes Knoblauchwasser heilt die Grippe an einem Tag"),
    ("mayor", "asserts", "La alcaldesa Helen Okafor fue detenida por aceptar sobornos"),
    (
        "masts",
        "asserts",
        "Las antenas mataron a cientos de pájaros en un parque de Alemania",
    ),
    ("tax", "asserts", "Le gouvernement va taxer les bassins de jardin en 2027"),
    ("garlic", "denies", "Es falso que el agua caliente con ajo cure la gripe"),
    ("mayor", "denies", "Bürgermeisterin Helen Okafor wurde nicht wegen Bestechung verhaftet"),
]

TRANSLATED_OTHERS = [
    "40 muertos por la explosión en los muelles de Port Averly",
    "Las antenas mataron a cientos de pájaros en un parque de Francia",
    "Ein Hai schwimmt auf einer überfluteten Autobahn in Miami!",
    "Die Wahl in Brindle wurde auf den 14. September verschoben",
    "Hoy hace un día precioso para pasear por el parque",
    "Ich habe die Grippe und bleibe heute im Bett",
    "La alcaldesa Helen Okafor inauguró la nueva biblioteca",
]


def holding(matcher, factchecks):
    """Give a matcher some fact-checks."""
    matcher.add((each.id, each.to_json(), matcher.fingerprint(each)) for each in factchecks)
    return matcher

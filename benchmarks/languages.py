"""Small model-labelled suites, in German and in Chinese.

Each intent has wordings and each entity has values. The first two thirds of both make the
training set, and the rest the test set, so every test message has a new wording and new values.
"""

import random
import re

from benchmarks.suites import Suite
from rasa_openslot.tagging.examples import Example, Span

_GERMAN = (
    {
        "weather": "wie ist das Wetter {day} in {city}|regnet es {day} in {city}|"
        "Wetter für {city}|brauche ich in {city} einen Schirm|wie warm wird es {day}|"
        "zeig mir die Vorhersage für {city}|scheint {day} in {city} die Sonne|"
        "wird es in {city} kalt|gibt es {day} Schnee in {city}",
        "message": "schreib {person} {body}|sag {person} {body}|Nachricht an {person}: {body}|"
        "schick {person} eine SMS {body}|teile {person} mit {body}|texte {person}|"
        "sende an {person} {body}|schreibe bitte {person} {body}|eine Nachricht für {person}",
        "task": "neue Aufgabe {title}|erinnere mich {day} an {title}|notiere {title}|"
        "setz {title} auf meine Liste|Aufgabe {title} für {day} anlegen|merk dir {title}|"
        "trag {title} für {day} ein|erstelle die Aufgabe {title}|füge {title} zur Liste hinzu",
        "train": "ein Zug nach {city}|buche {day} eine Fahrt nach {city}|ich muss nach {city}|"
        "wann fährt die Bahn nach {city}|Fahrkarte nach {city} für {day}|suche eine Verbindung|"
        "wie komme ich {day} nach {city}|nächster ICE nach {city}|"
        "reserviere ein Ticket nach {city}",
        "call": "ruf {person} an|verbinde mich mit {person}|Anruf bei {person}|wähle {person}|"
        "ich möchte {person} sprechen|telefonieren|klingel bei {person} durch|"
        "kannst du {person} anrufen|hol mir {person} ans Telefon",
    },
    {
        "city": "Berlin|Hamburg|Köln|Bad Homburg|Wien|Zürich|Leipzig|Bremen|"
        "Görlitz|Sankt Pölten|Winterthur|Quedlinburg",
        "day": "morgen|heute|am Montag|übermorgen|am Freitag|nächste Woche|"
        "am Dienstag|heute Abend|am Wochenende",
        "person": "Anna|Jonas|Frau Müller|Mama|Lukas Weber|Sophie|Mehmet|Oma|"
        "Wiebke|Herrn Özdemir|Torben Lange|Agnieszka",
        "body": "ich komme später|das Essen ist fertig|bring bitte Milch mit|bin gleich da|"
        "alles Gute zum Geburtstag|wir treffen uns am Bahnhof|"
        "der Schlüssel liegt im Flur|fangt ohne mich an|danke für den schönen Abend",
        "title": "Müll rausbringen|Steuererklärung|Blumen gießen|Reifen wechseln|Miete zahlen|"
        "Geschenk kaufen|Pass verlängern|Keller aufräumen|Elternabend",
    },
)
_GERMAN_ROLES = (
    {
        "train": "ein Zug von {city:from} nach {city:to}|ich muss nach {city:to}|"
        "wann fährt die Bahn ab {city:from}|nach {city:to} von {city:from} bitte|"
        "Fahrkarte von {city:from} bis {city:to}|ich bin in {city:from} und will nach {city:to}|"
        "wie komme ich von {city:from} nach {city:to}|nächster ICE nach {city:to} ab {city:from}|"
        "gibt es eine Verbindung von {city:from}",
        "hotel": "ein Hotel in {city} von {day:from} bis {day:to}|ein Zimmer bis {day:to}|"
        "ich brauche ab {day:from} eine Unterkunft|Hotel in {city}|"
        "Anreise {day:from}, Abreise {day:to}|bis {day:to} ein Zimmer in {city}, ab {day:from}|"
        "buche eine Pension ab {day:from} bis {day:to}|wir bleiben bis {day:to} im Hotel|"
        "Zimmer von {day:from} bis {day:to} in {city}",
        "weather": "wie ist das Wetter {day} in {city}|regnet es in {city}|Wetter für {city}|"
        "wie warm wird es {day}|scheint {day} in {city} die Sonne|wird es in {city} kalt",
    },
    {
        "city": _GERMAN[1]["city"],
        "day": "morgen|heute|Montag|übermorgen|Freitag|3. Mai|Dienstag|Sonntag|12. Juni",
    },
)
_CHINESE = (
    {
        "weather": "{day}{city}天气怎么样|{city}{day}会下雨吗|查一下{city}的天气|{day}冷不冷|"
        "{city}现在多少度|{day}在{city}要带伞吗|{city}{day}的天气预报|"
        "{day}{city}会下雪吗|{city}热吗",
        "message": "告诉{person}{body}|给{person}发短信说{body}|跟{person}说{body}|"
        "发消息给{person}|"
        "通知{person}{body}|给{person}留言{body}|发微信告诉{person}{body}|"
        "帮我转告{person}{body}|给{person}发条信息",
        "task": "提醒我{day}{title}|新建任务{title}|记一下{title}|把{title}加到待办|"
        "{day}别忘了{title}|添加事项{title}|"
        "帮我记住{day}{title}|创建一个{title}的提醒|待办里加上{title}",
        "meeting": "{day}在{city}开会|安排{day}和{person}开会|约{person}在{city}见面|订一个会议|"
        "{day}去{city}参加会议|和{person}约个会议|{day}跟{person}在{city}碰头|"
        "在{city}安排一场会议|把会议定在{day}",
        "call": "给{person}打电话|呼叫{person}|拨打{person}的手机|我想和{person}通话|打个电话|"
        "接通{person}|打电话找{person}|帮我拨给{person}|给{person}回个电话",
    },
    {
        "city": "北京|上海|广州|哈尔滨|杭州|西安|深圳|南京|成都|乌鲁木齐|厦门|石家庄",
        "day": "明天|今天|周一|后天|下周五|今晚|周三|星期六|下周二",
        "person": "王伟|李娜|妈妈|张老师|小刘|陈建国|老赵|孙丽|欧阳明|周经理|小何|吴晓燕",
        "body": "我晚点到|饭做好了|记得买牛奶|生日快乐|我在车站等你|路上堵车了|"
        "钥匙在门口|你们先开始吧|谢谢你的礼物",
        "title": "倒垃圾|交房租|浇花|写报告|买礼物|洗衣服|换护照|取快递|整理房间",
    },
)
_SOURCES = {"de": _GERMAN, "de-roles": _GERMAN_ROLES, "zh": _CHINESE}
LANGUAGES = tuple(_SOURCES)


def language_suite(language: str) -> Suite:
    """Five training messages for each training wording, and ten test messages for each other."""
    wordings, values = _SOURCES[language]
    rng = random.Random(0)

    def part(choices: str, test: bool) -> list[str]:
        listed = choices.split("|")
        cut = 2 * len(listed) // 3
        return listed[cut:] if test else listed[:cut]

    def fill(wording: str, intent: str, test: bool) -> Example:
        text, *rest = re.split(r"{([\w:]+)}", wording)
        spans = []
        for name, following in zip(rest[::2], rest[1::2], strict=True):
            entity, *role = name.split(":")
            value = rng.choice(part(values[entity], test))
            spans.append(Span(len(text), len(text) + len(value), entity, *role))
            text += value + following
        return Example(text, intent, tuple(spans))

    train, test = (
        [
            fill(wording, intent, is_test)
            for intent, choices in wordings.items()
            for wording in part(choices, is_test) * (10 if is_test else 5)
        ]
        for is_test in (False, True)
    )
    return Suite(train, [], test)

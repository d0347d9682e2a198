# How users word things. Written by a language model. Each entry lists options, separated by `;`.
# N is the slot's noun, V its old value, T the topic of an earlier task and P a preposition.
same:
  any: P the same N; P the same N; P that N; P this N; P that same N; P the N I mentioned; P the previous N; P the N from before; P the N I just gave you; P the same N as before; P said N; P the same N again; P the last N
  place: there; there; there; there; there; there too; over there; around there; near there; P that place; P the same place; nearby; close by; while I'm there; when I get there; in that area; there as well; out there; down there; P the same spot; in the same part of the world; close to it; near it; once we arrive; locally
  to: there; there; there; to there; to get there; going there; that goes there; to that place; to the same place; over there; to take me there; heading there; to it; to reach it; out there
  from: from there; from there; leaving from there; starting there; out of there; from that place; onward from there; departing from there; picking me up there; back from there
  date: that day; then; then; on that day; the same day; for then; on that date; same day; that evening; that night; that morning; for that day; for the same date; on the day; that afternoon
  range: for the same dates; on those dates; for those days; over the same period; same dates; for that stay; for the whole trip; during that time; for the same nights
  time: then; at that time; at the same time; same time; for then; by then
  party: for the same group; for all of us; for the same people; for us all; for everyone; for the same number of people; for the same party; for the whole group; for as many people
  money: P the same amount; P that much; P that amount; P the same again; P as much as before; P the same sum
  person: P him; P her; P them; P him; P her; P them; P that person; P the same person; P her too; P him again; P the same guy
  thing: P it; P it; P it; P it; P that; P that; P this; P that one; P this one; P them; P those; P the same one; P the N; P my N; P it too; P these
  named: P the same N as the T; P the same N as my T; P the N of the T; P the T N; P the N I used for the T
  named_place: P the T; P the T; P my T; where the T is; P that T
  clause: same N; same N; same N as before; same N as last time; keep the N; the N stays the same; use the N from earlier; don't change the N; N as before; reuse the N; N is unchanged; stick with that N; no need for a different N; with the N you already have; still the same N
other:
  any: P another N; P another N; P a different N; P a different N; P some other N; P a new N; P a second N; P my other N; P a separate N; P any other N; P other Ns; P an alternative N; P a completely different N
  place: somewhere else; somewhere else; someplace else; elsewhere; elsewhere; anywhere else; somewhere different; P another place; P a different place; somewhere new; but not there; anywhere but there; not there though; far from there; away from there; somewhere other than V; outside V; in another part of the country; P other places; near me; where I live; back home; at my current location; not in V; somewhere warmer; abroad
  from: from somewhere else; from elsewhere; from another place; not from there; from a different place; from home; from here; from where I am
  date: another day; some other day; on a different day; some other time; on a later date; not that day; a day later; the day after; the week before; on an earlier date; but not then; later in the week; the next day; any day but V
  range: for different dates; on other dates; for new dates; not on those dates; some other week; a week later
  time: later; earlier; at another time; a bit later; not then; an hour later; some other time
  party: for a different group; for more people; for fewer people; for a bigger party; for another group; not for all of us; with a few extra guests
  money: P a different amount; P more; P less this time; P a smaller sum; P a bit more; not that much
  person: P someone else; P someone else; P somebody else; P another person; P a different person; P somebody new; P anyone else; not P him; not P her; P another friend; P someone other than V
  thing: P something else; P something else; P another one; P a different one; P something different; P a new one; P anything else; P the other one; P others; not P that one; P anything but V
  clause: different N; different N this time; not the same N; not that N; change the N; new N; forget the N; but not V; not V; other N; the N is different; the N has changed; any N; the N doesn't matter; I'll give you a new N; don't use that N; ignore the earlier N; no longer V; wrong N; remove the N filter; never mind the N; switch N; haven't picked a N yet; not sure which N yet; except V; regardless of N; all Ns
before: ok; now; also; thanks; great; cool; and; please; can you; could you; I'd like to; hey; next; right; alright then; perfect, now; hi there; one more thing; another question; oh and; actually; hmm; sounds good; thank you so much; while you're at it; if possible; quick; pls; good, then; ok there's one more thing; nice; no thanks; I was wondering; just; got it; that works; before I forget; lovely; lemme see; yo
after: please; thanks; pls; too; as well; now; if you can; for me; asap; real quick; if there is one; if there are any; thank you; would be great; when you get a chance; ok; cheers; if that's possible; right away; then
asides: in a hurry; in general; at some point; for my trip; for the kids; with good reviews; if it's not too much trouble; in that case; for work; on the app; in advance; just in case; before it's too late; for a change of pace; to be safe; at least; with all the details; in plain words; the quick way; for a birthday; nothing fancy; something nice; anything decent; I'm not fussy; it's important; no rush; my boss asked; I forgot earlier; like you suggested; at your convenience; in the meantime; by the way; on second thoughts; for now; for sure; of course; with a view; with wifi; somewhere quiet; somewhere nice
fragment: and X; what about X; how about X; X; X; X instead; make it X; actually X; X please; now X; and what about X; ok X; only X; no, X; change it to X; I meant X; try X; same but X; do you have it X; X then; can I get that X; just the ones X; sorry, X; also X; same thing X
continue: yes please; yep; sure; ok go ahead; sounds good; that's right; confirm; do it; correct; tell me more; more details; show more; what else; any others; how much is that; really; thanks; thank you; why; is that all; say that again; next page; sort them by price; which is best; perfect; are you sure; okay; how long will it take; what did I ask for; great, bye; recap please; hello again; go on
continue_intents: affirm; confirm; inform; ask_details; more; thanks; show_more; repeat; goodbye; summary; follow_up
repeat: same again; same as last time; do that again; repeat that; the same as before; exactly like last time; repeat the last one; same details; same thing once more; just like the previous one; with the same details; everything the same; an identical one
afresh: start over; from scratch; new search; forget all that; something completely different; let's start again; never mind that; scrap that; unrelated; clear everything; different topic; on a separate matter; for a different trip; nothing to do with that
another: another; another; another; one more; a second; a new; a different; a further; an extra
back: and back; the way back; the return trip; now the other way; in the opposite direction; the return leg; back again; reverse that; for the journey back
small_talk: greet; thanks; chitchat; affirm; bot_challenge; faq; help
# Messages in languages that the encoder cannot read.
foreign: ich suche etwas in einer anderen Stadt; bitte woanders; gibt es dort noch etwas; ich möchte das buchen; wie sieht es morgen aus; nicht dort, sondern anderswo; zeig mir etwas anderes; je cherche quelque chose ailleurs; dans une autre ville s'il vous plaît; je voudrais réserver; quel temps fait-il; pas là-bas; busco algo en otro lugar; quiero reservar una mesa; en otra ciudad por favor; necesito un billete; qué tal mañana; vorrei prenotare altrove; cerco un albergo; in un'altra città; quero em outro lugar; preciso de uma passagem; ik zoek iets ergens anders; graag een andere dag; jag vill boka något annat; szukam czegoś gdzie indziej; başka bir yerde olsun; etsin jotain muualta; saya mau di tempat lain; nataka mahali pengine; найди в другом месте; хочу забронировать; 我想订别的地方; 帮我查一下; 別の場所で探して; 다른 곳에서 찾아줘; कहीं और ढूंढो; أريد مكانا آخر; θέλω κάπου αλλού; tìm chỗ khác giúp tôi
role_names:
  from: from N; origin; origin N; source N; departure N; pickup N; start N; from; source; starting point; leaving from
  to: to N; destination; destination; destination N; target N; arrival N; dropoff N; to; going to; where to
  start: start N; from N; departure N; begin N; first N; check in N; arrival N; outbound N; start; check in
  end: end N; to N; return N; last N; until; check out N; finish N; end; check out
  own: home N; customer N; user N; my N; billing N; client N; contact N; member N; N
descriptions: N of the T; the N for the T; T N; which N the T is for; N that the user wants for the T; the user's chosen N; N; N used to I; the N to I; desired N for the T

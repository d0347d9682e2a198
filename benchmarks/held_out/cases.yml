# Model-written and model-labelled. For a final figure only, never for tuning.
# The comment on a case says where the message under test falls: at the start of a task, as an answer
# to a form, at its confirmation, or after it (or after a search or a question).
"reference":
  - say:  # start
      - "soil test at Marsh Farm for nitrogen and potash on Friday"
      - "yes => Test booked"
      - "I'll want the Kubota M5 on hire at that farm as well => What day does the hire start|For how long"
    slots: {machine: Kubota M5, hire_farm: Marsh Farm}
  - say:  # start
      - "price of barley at Ludlow => Price of"
      - "decent money, get me a lorry to take 16 tonnes of it over there => Where do we collect"
    slots: {haul_crop: barley, tonnes: 16, haul_to: Ludlow, haul_from: null}
  - say:  # start
      - "hire the JCB Loadall for Brook End on Tuesday for three days"
      - "yes => Hired"
      - "could you do a soil test at Long Acre that same day => What shall we test for"
    slots: {soil_farm: Long Acre, soil_day: Tuesday}
  - say:  # start
      - "haul 10 tonnes of wheat from Oak Farm to Hereford on Thursday"
      - "yes => Lorry booked"
      - "I need a second lorry on Saturday, same route, for 7 tonnes of beans => Shall I book it"
    slots: {haul_crop: beans, tonnes: 7, haul_from: Oak Farm, haul_to: Hereford, haul_day: Saturday, haul_confirmed: null}
  - say:  # answer
      - "hire the JCB Loadall for Brook End on Tuesday for three days"
      - "yes => Hired"
      - "book a soil test => Which farm are we sampling"
      - "wherever you're dropping off the hire machine => What shall we test for"
    slots: {soil_farm: Brook End}
  - say:  # answer
      - "soil test at Hill Farm for zinc on Wednesday"
      - "yes => Test booked"
      - "move 18 tonnes of oats from Long Acre to Brecon => What day for the lorry"
      - "may as well be the day the soil test is on => Shall I book it"
    slots: {haul_day: Wednesday, haul_from: Long Acre, haul_to: Brecon}
  - say:  # answer
      - "move 25 tonnes of barley from Brook End to Kington on Tuesday"
      - "yes => Lorry booked"
      - "hire the Fendt 724 => Which farm shall we bring it to"
      - "the place the lorry's collecting from => What day does the hire start"
    slots: {hire_farm: Brook End}
  - say:  # answer
      - "what's wheat fetching at Hereford => Price of"
      - "haul 12 tonnes of oats from Marsh Farm => Where is it going"
      - "that market I was just asking about => What day for the lorry"
    slots: {haul_to: Hereford, haul_from: Marsh Farm, haul_crop: oats}
  - say:  # confirmation
      - "soil test at Oak Farm for boron on Monday"
      - "yes => Test booked"
      - "hire the Valtra N135 for Hill Farm on Thursday for two days => Shall I book it"
      - "hmm, start it on the same day as my soil test instead => Shall I book it"
    slots: {hire_day: Monday, hire_farm: Hill Farm, soil_day: Monday, hire_confirmed: null}
"pick":
  - say:  # start
      - "show me tractors"
      - &tractors
        set:
          results:
            - {name: Massey 5711, colour: red, price: 210}
            - {name: Deutz 6165, colour: green, price: 290}
            - {name: Landini Rex, colour: blue, price: 150}
            - {name: Zetor Major, colour: orange, price: 175}
      - "I'd like to hire the third on that list => Which farm"
    slots: {machine: Landini Rex}
  - say:  # start
      - "show me tractors"
      - *tractors
      - "rent me the orange one for a week => Which farm"
    slots: {machine: Zetor Major, hire_period: a week}
  - say:  # start
      - "do you have balers"
      - {set: {results: [Krone Comprima]}}
      - "that'll do nicely, book it for Monday => Which farm"
    slots: {machine: Krone Comprima, hire_day: Monday}
  - say:  # answer
      - "show me tractors"
      - *tractors
      - "I want to hire a machine => Which machine"
      - "whichever costs least => Which farm"
    slots: {machine: Landini Rex}
  - say:  # answer
      - "list the telehandlers"
      - &handlers {set: {results: [Merlo Turbofarmer, Bobcat TL30, Dieci Agri Star]}}
      - "book a hire => Which machine"
      - "let's go with the bottom one => Which farm"
    slots: {machine: Dieci Agri Star}
  - say:  # answer
      - "list the telehandlers"
      - *handlers
      - "start a hire => Which machine"
      - "I've always got on well with the Bobcat => Which farm"
    slots: {machine: Bobcat TL30}
  - say:  # answer
      - "show me tractors"
      - *tractors
      - "hire please => Which machine"
      - "number 2 => Which farm"
    slots: {machine: Deutz 6165, tonnes: null}
  - say:  # confirmation
      - "do you have balers"
      - {set: {results: [Claas Rollant, McHale Fusion]}}
      - "hire the Claas Rollant for Oak Farm on Friday for two days => Shall I book it"
      - "on second thoughts I'd sooner have the other baler => Shall I book it"
    slots: {machine: McHale Fusion, hire_farm: Oak Farm, hire_day: Friday, hire_confirmed: null}
  - say:  # after
      - "show me tractors"
      - {set: {results: [Massey 5711, Deutz 6165, Fendt 724]}}
      - "hire the Fendt 724 for Hill Farm on Monday for a week"
      - "yes => Hired"
      - "I'll also need to hire the first tractor you showed me"
    slots: {machine: Massey 5711, hire_confirmed: null}
"correction":
  - say:  # start
      - "book a lorry for Monday, sorry, Wednesday => What are we carrying"
    slots: {haul_day: Wednesday}
  - say:  # answer
      - "move 20 tonnes of wheat => Where do we collect"
      - "Hill Farm => Where is it going"
      - "oops, wrong farm, it's stored at Long Acre => Where is it going"
    slots: {haul_from: Long Acre, haul_to: null}
  - say:  # answer
      - "I've got 14 tonnes of oats to shift => Where do we collect"
      - "hang on, it's nearer 17 tonnes => Where do we collect"
    slots: {tonnes: 17, haul_crop: oats, haul_from: null}
  - say:  # answer
      - "book a soil test at Oak Farm => What shall we test for"
      - "did I say Oak Farm? should have been Pentre Farm => What shall we test for"
    slots: {soil_farm: Pentre Farm, nutrients: null}
  - say:  # confirmation
      - "haul 10 tonnes of wheat from Oak Farm to Hereford on Thursday => Shall I book it"
      - "nearly, it's going to Leominster => Shall I book it"
      - "yes => Lorry booked"
    slots: {haul_from: Oak Farm, haul_to: Leominster, haul_day: Thursday, tonnes: 10}
  - say:  # confirmation
      - "hire the JCB Loadall for Brook End on Tuesday for three days => Shall I book it"
      - "no can we push it back to friday => Shall I book it"
    slots: {hire_day: friday, hire_period: three days, hire_farm: Brook End, hire_confirmed: null}
  - say:  # confirmation
      - "hire the Kubota M5 for Marsh Farm on Wednesday for two days => Shall I book it"
      - "better say four days, the forecast is poor => Shall I book it"
    slots: {hire_period: four days, hire_day: Wednesday, hire_confirmed: null}
  - say:  # confirmation
      - "move 25 tonnes of barley from Brook End to Kington on Tuesday => Shall I book it"
      - "the pickup should read Marsh Farm => Shall I book it"
    slots: {haul_from: Marsh Farm, haul_to: Kington, haul_confirmed: null}
  - say:  # after
      - "soil test at Marsh Farm for nitrogen and potash on Friday"
      - "yes => Test booked"
      - "ah wait, I got the day wrong, it needs to be Saturday"
    slots: {soil_day: Saturday, soil_farm: Marsh Farm, nutrients: [nitrogen, potash]}
  - say:  # after
      - "price of barley at Ludlow => Price of"
      - "sorry, slip of the thumb, oats was what I wanted"
    slots: {price_crop: oats, price_market: Ludlow}
"ruling out":
  - say:  # start
      - "show me tractors, so long as they aren't Kubota => All makes"
    slots: {machine_type: tractors, make: null}
  - say:  # start
      - "book a soil test at Hill Farm, any day bar Thursday => What shall we test for"
    slots: {soil_farm: Hill Farm, soil_day: null}
  - say:  # start
      - "I need a lorry for barley rather than wheat this time => How many tonnes"
    slots: {haul_crop: barley}
  - say:  # answer
      - "hire the Manitou 625 for Oak Farm => What day does the hire start"
      - "well I can't do Monday => What day does the hire start"
    slots: {hire_day: null, hire_farm: Oak Farm}
  - say:  # answer
      - "move 18 tonnes of oats from Hill Farm to Brecon => What day for the lorry"
      - "Tuesday's no good so Wednesday => Shall I book it"
    slots: {haul_day: Wednesday}
  - say:  # confirmation
      - "haul 10 tonnes of wheat from Oak Farm to Hereford on Thursday => Shall I book it"
      - "don't send it to Hereford, their store is full => Where is it going"
    slots: {haul_to: null, haul_from: Oak Farm, haul_day: Thursday}
  - say:  # after
      - "show me diesel loaders => Fuel: diesel"
      - "what have you got other than diesel"
    slots: {machine_type: loaders, fuel: null}
"lifted filter":
  - say:  # after
      - "find Fendt tractors at Hereford => Make: Fendt"
      - "I'm not fussy about the make"
    slots: {make: null, machine_type: tractors, depot: Hereford}
  - say:  # after
      - "show me Kubota mowers at Kington => Depot: Kington"
      - "try all your depots, I don't mind a drive"
    slots: {depot: null, make: Kubota, machine_type: mowers}
  - say:  # after
      - "list electric JCB loaders => Fuel: electric"
      - "fuel doesn't really matter"
    slots: {fuel: null, make: JCB, machine_type: loaders}
  - say:  # start
      - "find Claas balers => Make: Claas"
      - "now show me telehandlers, whatever brand => All makes"
    slots: {make: null, machine_type: telehandlers}
  - say:  # after
      - "show me diesel Kubota mowers at Kington => Fuel: diesel"
      - "take the Kubota filter off"
    slots: {make: null, fuel: diesel, depot: Kington, machine_type: mowers}
"list edit":
  - say:  # answer
      - "test the soil at Long Acre for zinc and copper => What day can the sampler come"
      - "oh and chuck in sulphur while you're at it => What day can the sampler come"
    slots: {nutrients: [zinc, copper, sulphur], soil_day: null}
  - say:  # answer
      - "soil test at Hill Farm => What shall we test for"
      - "phosphate, sulphur and copper => What day can the sampler come"
      - "actually don't bother with the sulphur => What day can the sampler come"
    slots: {nutrients: [phosphate, copper]}
  - say:  # confirmation
      - "soil test at Marsh Farm for nitrogen and potash on Friday => Shall I book it"
      - "can they look at magnesium and manganese too? => Shall I book it"
    slots: {nutrients: [nitrogen, potash, magnesium, manganese], soil_confirmed: null}
  - say:  # confirmation
      - "soil test at Hill Farm for phosphate, calcium and zinc on Thursday => Shall I book it"
      - "knock calcium off the list => Shall I book it"
      - "yes => Test booked"
    slots: {nutrients: [phosphate, zinc], soil_day: Thursday}
  - say:  # confirmation
      - "soil test at Oak Farm for potash and boron on Monday => Shall I book it"
      - "swap the boron for copper => Shall I book it"
    slots: {nutrients: [potash, copper], soil_confirmed: null}
  - say:  # confirmation
      - "soil test at Brook End for zinc, copper and boron on Tuesday => Shall I book it"
      - "scrap all those, just do nitrogen => Shall I book it"
    slots: {nutrients: [nitrogen], soil_farm: Brook End, soil_confirmed: null}
  - say:  # after
      - "soil test at Long Acre for nitrogen on Wednesday"
      - "yes => Test booked"
      - "forgot to say, I need phosphate on there as well"
    slots: {nutrients: [nitrogen, phosphate], soil_farm: Long Acre, soil_day: Wednesday}
"follow-up":
  - say:  # after
      - "what's wheat fetching at Hereford => Price of"
      - "how about rapeseed => Price of rapeseed at Hereford"
    slots: {price_crop: rapeseed, price_market: Hereford}
  - say:  # after
      - "price of barley at Ludlow => Price of"
      - "any better over at Brecon? => Price of barley at Brecon"
    slots: {price_crop: barley, price_market: Brecon}
  - say:  # after
      - "show me tractors at Ludlow => Depot: Ludlow"
      - "just the John Deere ones => Make: John Deere"
    slots: {machine_type: tractors, make: John Deere, depot: Ludlow}
  - say:  # after
      - "find Claas balers at Hereford => Depot: Hereford"
      - "same again for Kington => Depot: Kington"
    slots: {machine_type: balers, make: Claas, depot: Kington}
  - say:  # after
      - "price of oats at Kington => Price of"
      - "beans? => Price of beans at Kington"
      - "Leominster then => Price of beans at Leominster"
    slots: {price_crop: beans, price_market: Leominster}
"no change":
  - say:  # confirmation
      - "haul 10 tonnes of wheat from Oak Farm to Hereford on Thursday => Shall I book it"
      - "yes, no changes needed => Lorry booked"
    slots: {haul_crop: wheat, tonnes: 10, haul_from: Oak Farm, haul_to: Hereford, haul_day: Thursday, haul_confirmed: true}
  - say:  # confirmation
      - "soil test at Marsh Farm for nitrogen and potash on Friday => Shall I book it"
      - "yes, and do make sure they don't forget the potash"
    slots: {nutrients: [nitrogen, potash], soil_farm: Marsh Farm, soil_day: Friday}
  - say:  # answer
      - "hire the Manitou 625 for Oak Farm => What day does the hire start"
      - "I don't see why not Saturday => For how long"
    slots: {hire_day: Saturday, hire_farm: Oak Farm, machine: Manitou 625}
  - say:  # answer
      - "show me tractors"
      - *tractors
      - "I want to hire a machine => Which machine"
      - "give me a second, I'm still reading"
    slots: {machine: null}
  - say:  # answer: two items fit
      - "show me tractors"
      - set:
          results:
            - {name: Massey 5711, colour: red}
            - {name: Deutz 6165, colour: green}
            - {name: Case Puma, colour: red}
      - "book a hire => Which machine"
      - "that red one please => Which machine"
    slots: {machine: null}
  - say:  # start
      - "move 25 tonnes of barley from Brook End to Kington on Tuesday"
      - "yes => Lorry booked"
      - "is there any chance of a soil test for my neighbour => Which farm are we sampling"
    slots: {soil_farm: null, soil_day: null, haul_from: Brook End}
  - say:  # after
      - "find Fendt tractors at Hereford => Make: Fendt"
      - "thanks, I'll shout if I have any questions"
    slots: {machine_type: tractors, make: Fendt, depot: Hereford}
  - say:  # after
      - "hire the JCB Loadall for Brook End on Tuesday for three days"
      - "yes => Hired"
      - "cheers, the last one I had off you ran a treat"
    slots: {machine: JCB Loadall, hire_farm: Brook End, hire_day: Tuesday, hire_period: three days}

version: '3.1'
intents:
- greet
- thank
- affirm
- deny
- cancel
- opening_hours
- search_machines
- hire
- haulage
- soil_test
- crop_price
- inform
entities:
- machine_type
- make
- fuel
- machine
- place:
    roles:
    - from
    - to
- day
- period
- crop
- tonnes
- nutrient
slots:
  machine_type:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: machine_type
  make:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: make
  fuel:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: fuel
  depot:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      intent: search_machines
  results:
    type: list
    influence_conversation: false
    mappings:
    - type: custom
  machine:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: machine
  hire_farm:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      intent: hire
    - type: from_entity
      entity: place
      intent: inform
      conditions:
      - active_loop: hire_form
  hire_day:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: day
      intent: hire
    - type: from_entity
      entity: day
      intent: inform
      conditions:
      - active_loop: hire_form
  hire_period:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: period
  hire_confirmed:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions:
      - active_loop: hire_form
        requested_slot: hire_confirmed
    - type: from_intent
      intent: deny
      value: false
      conditions:
      - active_loop: hire_form
        requested_slot: hire_confirmed
  haul_crop:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: crop
      intent: haulage
    - type: from_entity
      entity: crop
      intent: inform
      conditions:
      - active_loop: haul_form
  tonnes:
    type: float
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: tonnes
    max_value: 100
  haul_from:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      role: from
    - type: from_entity
      entity: place
      intent: inform
      conditions:
      - active_loop: haul_form
        requested_slot: haul_from
  haul_to:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      role: to
    - type: from_entity
      entity: place
      intent: inform
      conditions:
      - active_loop: haul_form
        requested_slot: haul_to
  haul_day:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: day
      intent: haulage
    - type: from_entity
      entity: day
      intent: inform
      conditions:
      - active_loop: haul_form
  haul_confirmed:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions:
      - active_loop: haul_form
        requested_slot: haul_confirmed
    - type: from_intent
      intent: deny
      value: false
      conditions:
      - active_loop: haul_form
        requested_slot: haul_confirmed
  soil_farm:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      intent: soil_test
    - type: from_entity
      entity: place
      intent: inform
      conditions:
      - active_loop: soil_form
  nutrients:
    type: list
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: nutrient
  soil_day:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: day
      intent: soil_test
    - type: from_entity
      entity: day
      intent: inform
      conditions:
      - active_loop: soil_form
  soil_confirmed:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions:
      - active_loop: soil_form
        requested_slot: soil_confirmed
    - type: from_intent
      intent: deny
      value: false
      conditions:
      - active_loop: soil_form
        requested_slot: soil_confirmed
  price_crop:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: crop
      intent: crop_price
    - type: from_entity
      entity: crop
      intent: inform
      conditions:
      - active_loop: price_form
  price_market:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      intent: crop_price
    - type: from_entity
      entity: place
      intent: inform
      conditions:
      - active_loop: price_form
forms:
  hire_form:
    required_slots:
    - machine
    - hire_farm
    - hire_day
    - hire_period
    - hire_confirmed
  haul_form:
    required_slots:
    - haul_crop
    - tonnes
    - haul_from
    - haul_to
    - haul_day
    - haul_confirmed
  soil_form:
    required_slots:
    - soil_farm
    - nutrients
    - soil_day
    - soil_confirmed
  price_form:
    required_slots:
    - price_crop
    - price_market
responses:
  utter_greet:
  - text: Farmers' co-op here.
  utter_thank:
  - text: You're welcome.
  utter_cancelled:
  - text: Cancelled.
  utter_opening_hours:
  - text: The office is open 7 to 5.
  utter_default:
  - text: Sorry, I missed that.
  utter_results:
  - condition:
    - type: slot
      name: machine_type
      value: null
    text: Listing all machines.
  - text: Listing {machine_type}.
  utter_make_filter:
  - condition:
    - type: slot
      name: make
      value: null
    text: All makes.
  - text: 'Make: {make}.'
  utter_fuel_filter:
  - condition:
    - type: slot
      name: fuel
      value: null
    text: All fuels.
  - text: 'Fuel: {fuel}.'
  utter_depot_filter:
  - condition:
    - type: slot
      name: depot
      value: null
    text: All depots.
  - text: 'Depot: {depot}.'
  utter_ask_machine:
  - text: Which machine?
  utter_ask_hire_farm:
  - text: Which farm shall we bring it to?
  utter_ask_hire_day:
  - text: What day does the hire start?
  utter_ask_hire_period:
  - text: For how long?
  utter_ask_hire_confirmed:
  - text: '{machine} at {hire_farm} from {hire_day} for {hire_period}. Shall I book it?'
  utter_hire_done:
  - condition:
    - type: slot
      name: hire_confirmed
      value: false
    text: Nothing booked.
  - text: 'Hired: {machine} at {hire_farm} from {hire_day} for {hire_period}.'
  utter_ask_haul_crop:
  - text: What are we carrying?
  utter_ask_tonnes:
  - text: How many tonnes?
  utter_ask_haul_from:
  - text: Where do we collect?
  utter_ask_haul_to:
  - text: Where is it going?
  utter_ask_haul_day:
  - text: What day for the lorry?
  utter_ask_haul_confirmed:
  - text: '{tonnes} t of {haul_crop}, {haul_from} to {haul_to}, {haul_day}. Shall I book it?'
  utter_haul_done:
  - condition:
    - type: slot
      name: haul_confirmed
      value: false
    text: Nothing booked.
  - text: 'Lorry booked: {tonnes} t of {haul_crop}, {haul_from} to {haul_to}, {haul_day}.'
  utter_ask_soil_farm:
  - text: Which farm are we sampling?
  utter_ask_nutrients:
  - text: What shall we test for?
  utter_ask_soil_day:
  - text: What day can the sampler come?
  utter_ask_soil_confirmed:
  - text: Testing {soil_farm} for {nutrients}, {soil_day}. Shall I book it?
  utter_soil_done:
  - condition:
    - type: slot
      name: soil_confirmed
      value: false
    text: Nothing booked.
  - text: 'Test booked: {soil_farm} for {nutrients}, {soil_day}.'
  utter_ask_price_crop:
  - text: Which crop?
  utter_ask_price_market:
  - text: Which market?
  utter_price_done:
  - text: 'Price of {price_crop} at {price_market}: 190 a tonne.'
session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true

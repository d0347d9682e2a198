version: "3.1"

intents:
  - greet
  - goodbye
  - thank
  - acknowledge
  - cancel
  - ask_help
  - out_of_scope
  - inform
  - ask_weather
  - find_hotel
  - order_cab
  - play_music
  - find_films
  - send_message

entities:
  - city
  - date:
      roles: [arrival, departure]
  - place:
      roles: [pickup, destination]
  - time
  - song
  - artist
  - genre
  - actor
  - recipient
  - message

# Each task fills only its own slots. Nothing here copies or clears one: CarryoverPolicy does.
slots:
  weather_city:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: city, intent: ask_weather}
      - type: from_entity
        entity: city
        intent: inform
        conditions: [{active_loop: weather_form}]
  weather_date:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: date, intent: ask_weather}

  hotel_city:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: city, intent: find_hotel}
      - type: from_entity
        entity: city
        intent: inform
        conditions: [{active_loop: hotel_form}]
  check_in:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: date, role: arrival, intent: [find_hotel, inform]}
      - type: from_entity
        entity: date
        intent: inform
        conditions: [{active_loop: hotel_form, requested_slot: check_in}]
  check_out:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: date, role: departure, intent: [find_hotel, inform]}
      - type: from_entity
        entity: date
        intent: inform
        conditions: [{active_loop: hotel_form, requested_slot: check_out}]

  cab_destination:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: place, role: destination, intent: [order_cab, inform]}
      - {type: from_entity, entity: city, intent: order_cab}
      - type: from_entity
        entity: place
        intent: inform
        conditions: [{active_loop: cab_form, requested_slot: cab_destination}]
      - type: from_entity
        entity: city
        intent: inform
        conditions: [{active_loop: cab_form, requested_slot: cab_destination}]
  cab_pickup:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: place, role: pickup, intent: [order_cab, inform]}
      - type: from_entity
        entity: place
        intent: inform
        conditions: [{active_loop: cab_form, requested_slot: cab_pickup}]
      - type: from_entity
        entity: city
        intent: inform
        conditions: [{active_loop: cab_form, requested_slot: cab_pickup}]
  cab_time:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: time, intent: [order_cab, inform]}

  recipient:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: recipient, intent: send_message}
      - type: from_entity
        entity: recipient
        intent: inform
        conditions: [{active_loop: message_form, requested_slot: recipient}]
  message_body:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: message, intent: send_message}
      - type: from_text
        not_intent: [cancel, send_message]
        conditions: [{active_loop: message_form, requested_slot: message_body}]

  song:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: song}]
  artist:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: artist}]
  genre:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: genre}]
  actor:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: actor}]

forms:
  weather_form:
    required_slots: [weather_city]
  hotel_form:
    required_slots: [hotel_city, check_in, check_out]
  cab_form:
    required_slots: [cab_destination, cab_pickup, cab_time]
  message_form:
    required_slots: [recipient, message_body]

responses:
  utter_greet:
    - text: Hello! Ask me for the weather, a hotel, a cab, music or films, or to send a message.
  utter_help:
    - text: >-
        I'm a demo: I pretend to check the weather, book hotels and cabs, play music, find films
        and send messages. Try names that I can't have heard before, or ask for the weather
        somewhere and then for a hotel there.
  utter_goodbye:
    - text: Goodbye!
  utter_welcome:
    - text: You're welcome.
  utter_anything_else:
    - text: All right.
  utter_cancelled:
    - text: No problem, I've dropped that.
  utter_out_of_scope:
    - text: That's beyond me. Say "help" to hear what I can do.
  utter_default:
    - text: Sorry, I didn't get that. Say "help" to hear what I can do.

  utter_ask_weather_city:
    - text: For which city?
  utter_weather:
    - condition: [{type: slot, name: weather_date, value: null}]
      text: It's sunny and 21°C in {weather_city} right now.
    - text: The forecast for {weather_city}, {weather_date}, is a light breeze and 19°C.

  utter_ask_hotel_city:
    - text: Which city do you want to stay in?
  utter_ask_check_in:
    - text: When do you arrive in {hotel_city}?
  utter_ask_check_out:
    - text: And when do you leave {hotel_city}?
  utter_hotel_booked:
    - text: I've booked a room in {hotel_city} from {check_in} until {check_out}.

  utter_ask_cab_destination:
    - text: Where should the cab take you?
  utter_ask_cab_pickup:
    - text: A cab to {cab_destination}. Where should it pick you up?
  utter_ask_cab_time:
    - text: At what time?
  utter_cab_ordered:
    - text: "Your cab from {cab_pickup} to {cab_destination} is booked. Pick-up: {cab_time}."

  utter_ask_recipient:
    - text: Who is the message for?
  utter_ask_message_body:
    - text: What should I tell {recipient}?
  utter_message_sent:
    - text: 'Sent to {recipient}: "{message_body}"'

  utter_play_song:
    - text: Playing the song "{song}".
  utter_play_song_by_artist:
    - text: Playing "{song}" by {artist}.
  utter_play_artist:
    - text: Playing songs by {artist}.
  utter_play_genre:
    - text: Playing some {genre}.
  utter_play_anything:
    - text: Shuffling your favourites. You can also ask me to play a song, an artist or a style.

  utter_films_with_actor:
    - text: I've put the films with {actor} on your watchlist.
  utter_films:
    - text: I search by actor. Ask me for films with someone you like.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false

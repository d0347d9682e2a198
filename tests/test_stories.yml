version: "3.1"

# A `slot_was_set` right after a user step asserts what CarryoverPolicy decides on that turn.
stories:
  - story: the forecast's city is carried to the hotel
    steps:
      - user: how warm is it in [Groningen](city)?
        intent: ask_weather
      - action: weather_form
      - active_loop: weather_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_weather
      - user: I need a room there
        intent: find_hotel
      - slot_was_set:
          - hotel_city: Groningen
      - action: hotel_form
      - active_loop: hotel_form

  - story: a hotel elsewhere does not get the forecast's city
    steps:
      - user: will it rain in [Dundee](city)?
        intent: ask_weather
      - action: weather_form
      - active_loop: weather_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_weather
      - user: book me a hotel in another town
        intent: find_hotel
      - slot_was_set:
          - hotel_city: null
      - action: hotel_form
      - active_loop: hotel_form

  - story: a second booking starts without the first one's dates
    steps:
      - user: >-
          a room in [Bologna](city) from [Monday]{"entity": "date", "role": "arrival"}
          to [Thursday]{"entity": "date", "role": "departure"}
        intent: find_hotel
      - action: hotel_form
      - active_loop: hotel_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_hotel_booked
      - user: I'd like to book one more hotel
        intent: find_hotel
      - slot_was_set:
          - check_in: null
          - check_out: null
      - action: hotel_form
      - active_loop: hotel_form

  - story: the next message keeps its recipient and has a body of its own
    steps:
      - user: tell [Ngozi](recipient) [the train is late](message)
        intent: send_message
      - action: message_form
      - active_loop: message_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_message_sent
      - user: send her another message
        intent: send_message
      - slot_was_set:
          - recipient: Ngozi
          - message_body: null
      - action: message_form
      - active_loop: message_form

  - story: a cab is ordered and cancelled
    steps:
      - user: get me a taxi
        intent: order_cab
      - action: cab_form
      - active_loop: cab_form
      - user: oh, never mind
        intent: cancel
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_cancelled

  - story: one name is a song and an actor
    steps:
      - user: play [Michael Caine](song)
        intent: play_music
      - action: utter_play_song
      - user: show me films with [Michael Caine](actor)
        intent: find_films
      - action: utter_films_with_actor

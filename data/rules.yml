version: "3.1"

rules:
  - rule: greet
    steps:
      - intent: greet
      - action: utter_greet

  - rule: say goodbye
    steps:
      - intent: goodbye
      - action: utter_goodbye

  - rule: accept thanks
    steps:
      - intent: thank
      - action: utter_welcome

  - rule: acknowledge
    steps:
      - intent: acknowledge
      - action: utter_anything_else

  - rule: offer help
    steps:
      - intent: ask_help
      - action: utter_help

  - rule: decline other requests
    steps:
      - intent: out_of_scope
      - action: utter_out_of_scope

  - rule: admit not having understood
    steps:
      - intent: nlu_fallback
      - action: utter_default

  - rule: an answer that fits no question
    steps:
      - intent: inform
      - action: utter_default

  - rule: cancel whatever is running
    steps:
      - intent: cancel
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_cancelled

  - rule: start the weather form
    steps:
      - intent: ask_weather
      - action: weather_form
      - active_loop: weather_form

  - rule: finish the weather form
    condition:
      - active_loop: weather_form
    steps:
      - action: weather_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_weather

  - rule: start the hotel form
    steps:
      - intent: find_hotel
      - action: hotel_form
      - active_loop: hotel_form

  - rule: finish the hotel form
    condition:
      - active_loop: hotel_form
    steps:
      - action: hotel_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_hotel_booked

  - rule: start the cab form
    steps:
      - intent: order_cab
      - action: cab_form
      - active_loop: cab_form

  - rule: finish the cab form
    condition:
      - active_loop: cab_form
    steps:
      - action: cab_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_cab_ordered

  - rule: start the message form
    steps:
      - intent: send_message
      - action: message_form
      - active_loop: message_form

  - rule: finish the message form
    condition:
      - active_loop: message_form
    steps:
      - action: message_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_message_sent

  - rule: play a song
    steps:
      - intent: play_music
        entities: [song]
      - action: utter_play_song

  - rule: play an artist's song
    steps:
      - intent: play_music
        entities: [song, artist]
      - action: utter_play_song_by_artist

  - rule: play an artist
    steps:
      - intent: play_music
        entities: [artist]
      - action: utter_play_artist

  - rule: play a style
    steps:
      - intent: play_music
        entities: [genre]
      - action: utter_play_genre

  - rule: play anything
    steps:
      - intent: play_music
      - action: utter_play_anything

  - rule: find an actor's films
    steps:
      - intent: find_films
        entities: [actor]
      - action: utter_films_with_actor

  - rule: explain the film search
    steps:
      - intent: find_films
      - action: utter_films

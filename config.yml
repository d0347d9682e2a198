recipe: default.v1
assistant_id: openslot_demo
language: en

pipeline:
  - name: WhitespaceTokenizer
  - name: rasa_openslot.OpenSlotExtractor
  - name: EntitySynonymMapper
  - name: rasa_openslot.KeyResolver
    knowledge_bases: [data/knowledge]
  - name: FallbackClassifier

policies:
  - name: rasa_openslot.CarryoverPolicy
    slots:
      weather_city: {description: city for the weather forecast}
      weather_date: {description: date of the weather forecast}
      hotel_city: {description: city where the hotel is}
      check_in: {description: date of arrival at the hotel}
      check_out: {description: date of departure from the hotel}
      cab_destination: {description: place where the cab goes}
      cab_pickup: {description: place where the cab picks the user up}
      cab_time: {description: time at which the cab comes}
      recipient: {description: person who gets the message}
      message_body: {carry: false}
  - name: RulePolicy

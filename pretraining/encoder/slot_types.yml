# What the public sets' slots hold, by our reading of their names. A slot that is not listed teaches
# only its own name.
types:
  person: >-
    recipient sender contact name first_name last_name person relation artist artist_name directed_by
    dentist_name doctor_name stylist_name recipient_account_name audiobook_author
  place: >-
    city state country location geographic_poi poi place_name house_place address area source
    destination waypoint path path_avoid origin origin_city destination_city from_location to_location
    city_of_event pickup_city pickup_location where_to event_location venue street_address
    arrival_city departure_city current_city new_city depart dest
  place organisation: >-
    restaurant_name location_name business_name hotel_name theater_name property_name attraction_name
  organisation: company_name transport_agency airlines car_brand service radio_name
  work: >-
    album track movie_name song_name title object_name audiobook_name podcast_name game_name
  work person: entity_name
  work text: playlist playlist_name event_name
  text: content_exact alarm_name timer_name list_name
  thing: >-
    served_dish food_type device_type transport_type item_name ingredient drink_type coffee_type
    software_name car_model
  attribute: >-
    cuisine genre music_genre color_type subcategory category seating_class seat_type price_range
    car_type ride_type account_type recipient_account_type fare_type food price
  quantity: >-
    party_size party_size_number rating_value best_rating quantity passengers travelers group_size
    number_of_passengers number_of_adults number_of_baths number_of_beds number_of_riders
    number_of_rooms number_of_seats number_of_tickets
  quantity duration: number_of_days stay
  money quantity: amount transferamount charge_amount cost
  date: >-
    date day appointment_date check_in_date check_out_date departure_date dropoff_date event_date
    leaving_date pickup_date return_date show_date visit_date start_date end_date charge_date
    lastuseddate
  time: >-
    time appointment_time departure_time event_time leaving_time pickup_time show_time charge_time
    leave arrive
  date time duration: date_time date_time_departure date_time_arrival timeRange
  frequency: date_time_recurring general_frequency
  duration: duration
  code: >-
    booking_confirmation_number phone_number card_number ssn account_number target_account_number
    claimid policyid current_zipcode new_zipcode item_code account_id
  email: email_address
directions:
  from: source origin origin_city from_location departure_city depart
  to: >-
    destination destination_city to_location where_to arrival_city dest check_out_date dropoff_date
    return_date end_date date_time_arrival arrive
  # "A flight on Monday" has a departure date, but nothing in its words makes that a start.
  from none: >-
    check_in_date departure_date pickup_date leaving_date start_date date_time_departure leave
    pickup_location

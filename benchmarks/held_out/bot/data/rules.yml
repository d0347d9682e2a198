version: '3.1'
rules:
- rule: greet
  steps:
  - intent: greet
  - action: utter_greet
- rule: thank
  steps:
  - intent: thank
  - action: utter_thank
- rule: opening_hours
  steps:
  - intent: opening_hours
  - action: utter_opening_hours
- rule: search
  steps:
  - intent: search_machines
  - action: utter_results
  - action: utter_make_filter
  - action: utter_fuel_filter
  - action: utter_depot_filter
- rule: start hire
  steps:
  - intent: hire
  - action: hire_form
  - active_loop: hire_form
- rule: finish hire
  condition:
  - active_loop: hire_form
  steps:
  - action: hire_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_hire_done
- rule: cancel hire
  condition:
  - active_loop: hire_form
  steps:
  - intent: cancel
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_cancelled
- rule: start haul
  steps:
  - intent: haulage
  - action: haul_form
  - active_loop: haul_form
- rule: finish haul
  condition:
  - active_loop: haul_form
  steps:
  - action: haul_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_haul_done
- rule: cancel haul
  condition:
  - active_loop: haul_form
  steps:
  - intent: cancel
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_cancelled
- rule: start soil
  steps:
  - intent: soil_test
  - action: soil_form
  - active_loop: soil_form
- rule: finish soil
  condition:
  - active_loop: soil_form
  steps:
  - action: soil_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_soil_done
- rule: cancel soil
  condition:
  - active_loop: soil_form
  steps:
  - intent: cancel
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_cancelled
- rule: start price
  steps:
  - intent: crop_price
  - action: price_form
  - active_loop: price_form
- rule: finish price
  condition:
  - active_loop: price_form
  steps:
  - action: price_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_price_done
- rule: cancel price
  condition:
  - active_loop: price_form
  steps:
  - intent: cancel
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_cancelled

recipe: default.v1
assistant_id: held_out
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: rasa_openslot.OpenSlotExtractor
  - name: EntitySynonymMapper
  - name: rasa_openslot.KeyResolver
    values: {tonnes: number}
  - name: FallbackClassifier
policies:
  - name: rasa_openslot.CarryoverPolicy
    slots:
      machine_type:
      make:
      fuel:
      depot:
      machine: {choices: results}
      hire_farm:
      hire_day:
      hire_period:
      hire_confirmed: {carry: false}
      haul_crop:
      tonnes:
      haul_from:
      haul_to:
      haul_day:
      haul_confirmed: {carry: false}
      soil_farm:
      nutrients:
      soil_day:
      soil_confirmed: {carry: false}
      price_crop:
      price_market:
  - name: RulePolicy

from forecaster.data import hourly_demand, windows
from forecaster.model import make_model

inputs, targets = windows(hourly_demand())
model = make_model()
model.compile("adam", "mse")
model.fit(inputs, targets, epochs=200, validation_split=0.2, verbose=2)

model.save_weights("forecaster.weights.h5")
model.export("serving")

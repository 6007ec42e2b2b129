"""Tables of what Keras 2 and Keras 3 offer. The tests hold them against the installed releases."""


def _ranked(*stems: str) -> set[str]:
    return {stem.format(f"{rank}D") for stem in stems for rank in (1, 2, 3)}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Layers that own no variable on either generation, so nothing is lost when Keras can't see them.
STATELESS_LAYERS = words(
    """Activation ActivityRegularization Add Average CenterCrop Concatenate Dot ELU Flatten Identity Lambda LeakyReLU
    Masking Maximum Minimum Multiply Permute ReLU RepeatVector Rescaling Reshape Resizing Softmax Subtract
    ThresholdedReLU UnitNormalization"""
) | _ranked(
    *("AveragePooling{}", "AvgPool{}", "Cropping{}", "GlobalAveragePooling{}", "GlobalAvgPool{}", "GlobalMaxPool{}"),
    *("GlobalMaxPooling{}", "MaxPool{}", "MaxPooling{}", "UpSampling{}", "ZeroPadding{}"),
)

# Layers whose only variable is the seed that Keras 3 gives them.
SEEDED_LAYERS = words(
    """AlphaDropout Dropout GaussianDropout GaussianNoise RandomBrightness RandomContrast RandomCrop RandomFlip
    RandomHeight RandomRotation RandomTranslation RandomWidth RandomZoom"""
) | _ranked("SpatialDropout{}")

LAYERS = (
    STATELESS_LAYERS
    | SEEDED_LAYERS
    | words(
        """AbstractRNNCell AdditiveAttention Attention BatchNormalization Bidirectional CategoryEncoding Dense
        DenseFeatures DepthwiseConv1D DepthwiseConv2D Discretization EinsumDense Embedding GRU GRUCell
        GroupNormalization GroupQueryAttention HashedCrossing Hashing InputLayer IntegerLookup LSTM LSTMCell Layer
        LayerNormalization LocallyConnected1D LocallyConnected2D MultiHeadAttention Normalization PReLU
        RMSNormalization RNN SeparableConv1D SeparableConv2D SeparableConvolution1D SeparableConvolution2D SimpleRNN
        SimpleRNNCell SpectralNormalization StackedRNNCells StringLookup TFSMLayer TextVectorization TimeDistributed
        Wrapper"""
    )
    | _ranked("Conv{}", "Conv{}Transpose", "ConvLSTM{}", "Convolution{}", "Convolution{}Transpose")
)

MERGING_FUNCTIONS = words("add average concatenate dot maximum minimum multiply subtract")

# Public attributes of a layer or a model, which a new attribute must not hide.
RESERVED_ATTRIBUTES = words(
    """activity_regularizer add add_loss add_metric add_update add_variable add_weight autocast
    autotune_steps_per_execution build build_from_config built call call_signature_parameters compile
    compile_from_config compiled compiled_loss compiled_metrics compute_dtype compute_loss compute_mask compute_metrics
    compute_output_shape compute_output_signature compute_output_spec count_params distribute_reduction_method
    distribute_strategy dtype dtype_policy dynamic evaluate evaluate_generator export finalize_state fit fit_generator
    from_config get_build_config get_compile_config get_config get_input_at get_input_mask_at get_input_shape_at
    get_layer get_metrics_result get_output_at get_output_mask_at get_output_shape_at get_quantization_layer_structure
    get_state_tree get_weight_paths get_weights history inbound_nodes input input_dtype input_mask input_names
    input_shape input_spec inputs jit_compile layers load_own_variables load_weights lora_enabled loss losses
    make_predict_function make_test_function make_train_function metrics metrics_names metrics_variables name
    name_scope non_trainable_variables non_trainable_weights operations optimizer outbound_nodes output output_mask
    output_names
    output_shape outputs path pop predict predict_function predict_generator predict_on_batch predict_step
    quantization_config quantization_mode quantization_summary quantize quantized_build quantized_call
    rematerialized_call reset_metrics reset_states run_eagerly save save_own_variables save_spec save_weights
    set_state_tree set_weights signatures state_updates stateful stateless_call stateless_compute_loss
    steps_per_execution stop_training submodules summary supports_jit supports_masking symbolic_call test_function
    test_on_batch test_step to_json to_yaml train_function train_on_batch train_step train_tf_function trainable
    trainable_variables trainable_weights unrolled_steps_per_execution updates variable_dtype
    variable_serialization_spec variables weights with_name_scope"""
)

# The attributes in which Keras's own layers keep their weights.
BUILT_IN_WEIGHTS = words(
    """alpha beta bias depthwise_kernel embeddings gamma kernel moving_mean moving_variance pointwise_kernel
    recurrent_kernel"""
)

# By package, a pattern for the names in it that are built on Keras 2. Where there is none, all of it is.
BUILT_ON_KERAS_2 = {
    "tensorflow_decision_forests": "",
    "tensorflow_lattice": "",
    "tensorflow_model_optimization": "",
    "tensorflow_ranking": "",
    "tensorflow_recommenders": "",
    "tf_agents": "",
    "tf_keras": "",
    "tensorflow_hub": "KerasLayer",
    "tensorflow_probability": "layers",
    "transformers": r"TF\w+",
}

# Members that few other objects have, so that using one shows what an object of unknown origin is.
TELL_A_MODEL = words(
    """_make_predict_function compile evaluate_generator fit_generator get_layer layers load_weights predict_generator
    predict_on_batch reset_metrics save_weights stop_training summary test_on_batch train_on_batch trainable_variables
    trainable_weights"""
)
TELL_A_LAYER = words(
    """count_params get_config get_weights input_shape non_trainable_weights output output_shape set_weights trainable
    trainable_weights"""
)
TELL_A_METRIC = words("result update_state")
WEIGHT_LISTS = frozenset(
    f"{kind}{of}" for kind in ("", "trainable_", "non_trainable_") for of in ("weights", "variables")
)

# The attributes in which Keras 3 keeps its own state, and which a subclass was free to use on Keras 2.
TAKEN_BY_LAYER = words(
    """_call_signature _called _layers _lock _non_trainable_variables _parent_path _path _seed_generators _tracked
    _tracker _trainable_variables input_dtype metrics_variables path quantization_mode"""
)
TAKEN_BY_MODEL = words("_compile_loss _compile_metrics _initial_epoch _loss_tracker compiled")
# Weights that are properties on Keras 3, with a pattern for the classes that have them.
READ_ONLY_WEIGHTS = {
    "kernel": r"keras\.layers\.(?:(?:Einsum)?Dense|Conv(?:olution)?\dD)",
    "embeddings": r"keras\.layers\.Embedding",
}

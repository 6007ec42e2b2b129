"""The public names of Keras 2 that `tensorflow.keras` still has on Keras 3, by module.

The tests hold these tables against the installed releases.
"""

from savemend.catalog.keras_api import words

KEPT = {
    "": words("Input Model Sequential"),
    "activations": words(
        """deserialize elu exponential gelu get hard_sigmoid linear mish relu selu serialize sigmoid softmax softplus
        softsign swish tanh"""
    ),
    "backend": words(
        """abs all any arange argmax argmin backend batch_dot batch_flatten batch_get_value batch_normalization
        batch_set_value bias_add binary_crossentropy binary_focal_crossentropy cast cast_to_floatx
        categorical_crossentropy categorical_focal_crossentropy clear_session clip concatenate constant conv1d conv2d
        conv2d_transpose conv3d cos count_params ctc_batch_cost ctc_decode ctc_label_dense_to_sparse cumprod cumsum
        depthwise_conv2d dot dropout dtype elu epsilon equal eval exp expand_dims eye flatten floatx foldl foldr gather
        get_uid get_value gradients greater greater_equal hard_sigmoid image_data_format in_top_k int_shape
        is_keras_tensor is_sparse l2_normalize less less_equal log map_fn max maximum mean min minimum
        moving_average_update name_scope ndim not_equal one_hot ones ones_like permute_dimensions pool2d pool3d pow prod
        random_bernoulli random_normal random_normal_variable random_uniform random_uniform_variable relu repeat
        repeat_elements reshape resize_images resize_volumes reverse rnn round separable_conv2d set_epsilon set_floatx
        set_image_data_format set_value shape sigmoid sign sin softmax softplus softsign sparse_categorical_crossentropy
        spatial_2d_padding spatial_3d_padding sqrt square squeeze stack std stop_gradient sum switch tanh
        temporal_padding tile to_dense transpose truncated_normal update update_add update_sub var variable zeros
        zeros_like"""
    ),
    "callbacks": words(
        """BackupAndRestore CSVLogger Callback CallbackList EarlyStopping History LambdaCallback LearningRateScheduler
        ModelCheckpoint ProgbarLogger ReduceLROnPlateau RemoteMonitor TensorBoard TerminateOnNaN"""
    ),
    "constraints": words(
        """Constraint MaxNorm MinMaxNorm NonNeg UnitNorm deserialize get max_norm min_max_norm non_neg serialize
        unit_norm"""
    ),
    "export": words("ExportArchive"),
    "initializers": words(
        """Constant GlorotNormal GlorotUniform HeNormal HeUniform Identity Initializer LecunNormal LecunUniform Ones
        Orthogonal RandomNormal RandomUniform TruncatedNormal VarianceScaling Zeros constant deserialize get
        glorot_normal glorot_uniform he_normal he_uniform identity lecun_normal lecun_uniform ones orthogonal
        random_normal random_uniform serialize truncated_normal variance_scaling zeros"""
    ),
    "layers": words(
        """Activation ActivityRegularization Add AdditiveAttention AlphaDropout Attention Average AveragePooling1D
        AveragePooling2D AveragePooling3D AvgPool1D AvgPool2D AvgPool3D BatchNormalization Bidirectional
        CategoryEncoding CenterCrop Concatenate Conv1D Conv1DTranspose Conv2D Conv2DTranspose Conv3D Conv3DTranspose
        ConvLSTM1D ConvLSTM2D ConvLSTM3D Convolution1D Convolution1DTranspose Convolution2D Convolution2DTranspose
        Convolution3D Convolution3DTranspose Cropping1D Cropping2D Cropping3D Dense DepthwiseConv1D DepthwiseConv2D
        Discretization Dot Dropout ELU EinsumDense Embedding Flatten GRU GRUCell GaussianDropout GaussianNoise
        GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D GlobalAvgPool1D GlobalAvgPool2D
        GlobalAvgPool3D GlobalMaxPool1D GlobalMaxPool2D GlobalMaxPool3D GlobalMaxPooling1D GlobalMaxPooling2D
        GlobalMaxPooling3D GroupNormalization HashedCrossing Hashing Identity Input InputLayer InputSpec IntegerLookup
        LSTM LSTMCell Lambda Layer LayerNormalization LeakyReLU Masking MaxPool1D MaxPool2D MaxPool3D MaxPooling1D
        MaxPooling2D MaxPooling3D Maximum Minimum MultiHeadAttention Multiply Normalization PReLU Permute RNN
        RandomBrightness RandomContrast RandomCrop RandomFlip RandomHeight RandomRotation RandomTranslation RandomWidth
        RandomZoom ReLU RepeatVector Rescaling Reshape Resizing SeparableConv1D SeparableConv2D SeparableConvolution1D
        SeparableConvolution2D SimpleRNN SimpleRNNCell Softmax SpatialDropout1D SpatialDropout2D SpatialDropout3D
        SpectralNormalization StackedRNNCells StringLookup Subtract TextVectorization ThresholdedReLU TimeDistributed
        UnitNormalization UpSampling1D UpSampling2D UpSampling3D Wrapper ZeroPadding1D ZeroPadding2D ZeroPadding3D add
        average concatenate deserialize dot maximum minimum multiply serialize subtract"""
    ),
    "losses": words(
        """BinaryCrossentropy BinaryFocalCrossentropy CategoricalCrossentropy CategoricalFocalCrossentropy
        CategoricalHinge CosineSimilarity Hinge Huber KLD KLDivergence LogCosh Loss MAE MAPE MSE MSLE MeanAbsoluteError
        MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError Poisson Reduction
        SparseCategoricalCrossentropy SquaredHinge binary_crossentropy binary_focal_crossentropy
        categorical_crossentropy categorical_focal_crossentropy categorical_hinge cosine_similarity deserialize get
        hinge huber kld kullback_leibler_divergence logcosh mae mape mse msle poisson serialize
        sparse_categorical_crossentropy squared_hinge"""
    ),
    "metrics": words(
        """AUC Accuracy BinaryAccuracy BinaryCrossentropy BinaryIoU CategoricalAccuracy CategoricalCrossentropy
        CategoricalHinge CosineSimilarity F1Score FBetaScore FalseNegatives FalsePositives Hinge IoU KLD KLDivergence
        LogCoshError MAE MAPE MSE MSLE Mean MeanAbsoluteError MeanAbsolutePercentageError MeanIoU MeanMetricWrapper
        MeanSquaredError MeanSquaredLogarithmicError Metric OneHotIoU OneHotMeanIoU Poisson Precision PrecisionAtRecall
        R2Score Recall RecallAtPrecision RootMeanSquaredError SensitivityAtSpecificity SparseCategoricalAccuracy
        SparseCategoricalCrossentropy SparseTopKCategoricalAccuracy SpecificityAtSensitivity SquaredHinge Sum
        TopKCategoricalAccuracy TrueNegatives TruePositives binary_accuracy binary_crossentropy
        binary_focal_crossentropy categorical_accuracy categorical_crossentropy categorical_focal_crossentropy
        deserialize get hinge kld kullback_leibler_divergence logcosh mae mape mse msle poisson serialize
        sparse_categorical_accuracy sparse_categorical_crossentropy sparse_top_k_categorical_accuracy squared_hinge
        top_k_categorical_accuracy"""
    ),
    "mixed_precision": words("LossScaleOptimizer Policy global_policy set_global_policy"),
    "models": words("Model Sequential clone_model load_model model_from_json save_model"),
    "optimizers": words(
        """Adadelta Adafactor Adagrad Adam AdamW Adamax Ftrl Lion Nadam Optimizer RMSprop SGD deserialize get
        serialize"""
    ),
    "optimizers.schedules": words(
        """CosineDecay CosineDecayRestarts ExponentialDecay InverseTimeDecay LearningRateSchedule PiecewiseConstantDecay
        PolynomialDecay deserialize serialize"""
    ),
    "preprocessing": words("image_dataset_from_directory text_dataset_from_directory timeseries_dataset_from_array"),
    "preprocessing.image": words(
        """DirectoryIterator ImageDataGenerator Iterator NumpyArrayIterator apply_affine_transform
        apply_brightness_shift apply_channel_shift array_to_img img_to_array load_img random_brightness
        random_channel_shift random_rotation random_shear random_shift random_zoom save_img smart_resize"""
    ),
    "preprocessing.sequence": words("TimeseriesGenerator make_sampling_table pad_sequences skipgrams"),
    "preprocessing.text": words("Tokenizer hashing_trick one_hot text_to_word_sequence tokenizer_from_json"),
    "regularizers": words(
        """L1 L1L2 L2 OrthogonalRegularizer Regularizer deserialize get l1 l1_l2 l2 orthogonal_regularizer serialize"""
    ),
    "utils": words(
        """CustomObjectScope FeatureSpace Progbar Sequence array_to_img audio_dataset_from_directory custom_object_scope
        deserialize_keras_object disable_interactive_logging enable_interactive_logging get_custom_objects get_file
        get_registered_name get_registered_object get_source_inputs image_dataset_from_directory img_to_array
        is_interactive_logging_enabled load_img model_to_dot normalize pack_x_y_sample_weight pad_sequences plot_model
        register_keras_serializable save_img serialize_keras_object set_random_seed split_dataset
        text_dataset_from_directory timeseries_dataset_from_array to_categorical unpack_x_y_sample_weight"""
    ),
    "utils.legacy": words("deserialize_keras_object serialize_keras_object"),
}

# Those of `KEPT` that the bare `keras` package lacks.
ONLY_IN_TENSORFLOW = {
    "backend": words(
        """abs all any arange argmax argmin batch_dot batch_flatten batch_get_value batch_normalization batch_set_value
        bias_add binary_crossentropy binary_focal_crossentropy cast cast_to_floatx categorical_crossentropy
        categorical_focal_crossentropy clip concatenate constant conv1d conv2d conv2d_transpose conv3d cos count_params
        ctc_batch_cost ctc_decode ctc_label_dense_to_sparse cumprod cumsum depthwise_conv2d dot dropout dtype elu equal
        eval exp expand_dims eye flatten foldl foldr gather get_value gradients greater greater_equal hard_sigmoid
        in_top_k int_shape is_sparse l2_normalize less less_equal log map_fn max maximum mean min minimum
        moving_average_update name_scope ndim not_equal one_hot ones ones_like permute_dimensions pool2d pool3d pow prod
        random_bernoulli random_normal random_normal_variable random_uniform random_uniform_variable relu repeat
        repeat_elements reshape resize_images resize_volumes reverse rnn round separable_conv2d set_value shape sigmoid
        sign sin softmax softplus softsign sparse_categorical_crossentropy spatial_2d_padding spatial_3d_padding sqrt
        square squeeze stack std stop_gradient sum switch tanh temporal_padding tile to_dense transpose truncated_normal
        update update_add update_sub var variable zeros zeros_like"""
    ),
    "layers": words("RandomHeight RandomWidth ThresholdedReLU"),
    "losses": words("KLD MAE MAPE MSE MSLE Reduction kld kullback_leibler_divergence logcosh mae mape mse msle"),
    "metrics": words("KLD MAE MAPE MSE MSLE kld kullback_leibler_divergence logcosh mae mape mse msle"),
    "preprocessing.image": words(
        """DirectoryIterator ImageDataGenerator Iterator NumpyArrayIterator apply_affine_transform
        apply_brightness_shift apply_channel_shift random_brightness random_channel_shift random_rotation random_shear
        random_shift random_zoom"""
    ),
    "preprocessing.sequence": words("TimeseriesGenerator make_sampling_table skipgrams"),
    "preprocessing.text": words("Tokenizer hashing_trick one_hot text_to_word_sequence tokenizer_from_json"),
}

# What Keras 3 has besides, in the modules that take the place of an old one.
ADDED = {
    "backend": words("is_float_dtype is_int_dtype result_type standardize_dtype"),
    "callbacks": words("OrbaxCheckpoint SwapEMAWeights"),
    "initializers": words("IdentityInitializer OrthogonalInitializer STFT STFTInitializer stft"),
    "layers": words(
        """AdaptiveAveragePooling1D AdaptiveAveragePooling2D AdaptiveAveragePooling3D AdaptiveMaxPooling1D
        AdaptiveMaxPooling2D AdaptiveMaxPooling3D AugMix AutoContrast ContrastLimitedAdaptiveHistogramEqualization
        CutMix Equalization FlaxLayer GroupQueryAttention GroupedQueryAttention JaxLayer MaxNumBoundingBoxes
        MelSpectrogram MixUp Mosaic Pipeline RMSNormalization RandAugment RandomColorDegeneration
        RandomColorJitter RandomElasticTransform RandomErasing RandomGaussianBlur RandomGrayscale RandomHue
        RandomInvert RandomPerspective RandomPosterization RandomSaturation RandomSharpness RandomShear
        ReversibleEmbedding STFTSpectrogram Solarization TFSMLayer TernaryDense TorchModuleWrapper"""
    ),
    "losses": words(
        """CTC CategoricalGeneralizedCrossEntropy Circle Dice SparseCategoricalFocalCrossentropy Tversky
        categorical_generalized_cross_entropy circle ctc dice kl_divergence log_cosh mean_absolute_error
        mean_absolute_percentage_error mean_squared_error mean_squared_logarithmic_error
        sparse_categorical_focal_crossentropy tversky"""
    ),
    "metrics": words(
        """ConcordanceCorrelation PearsonCorrelation categorical_hinge concordance_correlation huber kl_divergence
        log_cosh mean_absolute_error mean_absolute_percentage_error mean_squared_error
        mean_squared_logarithmic_error pearson_correlation"""
    ),
    "mixed_precision": words("DTypePolicy dtype_policy set_dtype_policy"),
    "optimizers": words(
        """Lamb LossScaleOptimizer MultiOptimizer Muon OptimizerMap ScheduleFreeAdamW legacy schedules"""
    ),
    "utils": words("Config PyDataset bounding_boxes clear_session is_keras_tensor legacy standardize_dtype"),
}

def test_a_file_for_any_backend_gets_no_tensor_shape(rule):
    code = """
        import keras

        class Head(keras.layers.Layer):
            def build(self, input_shape):
                self.size = input_shape[1:].num_elements()
        """
    rule.refuses("shape-method-needs-tensorflow", {"main.py": code, "requirements.txt": "keras>=3"})


def test_a_dict_of_shapes_is_not_indexed(rule):
    code = """
        class Head(keras.layers.Layer):
            def build(self, input_shape):
                if isinstance(input_shape, list):
                    self.width = input_shape[0][-1]
                else:
                    self.width = input_shape["words"][-1]
        """
    assert 'isinstance(input_shape, list) and hasattr(input_shape[0], "__len__")' in rule.fixed(code)["main.py"]

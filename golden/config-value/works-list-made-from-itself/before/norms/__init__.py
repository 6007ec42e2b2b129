from norms.centre import Centre

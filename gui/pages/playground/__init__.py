"""The playground page: points that the user places, and an SVM that is refitted as they change."""

# Makes data/abalone.rda. Run it from the project's root, with AppliedPredictiveModeling installed.
source <- new.env()
utils::data("abalone", package = "AppliedPredictiveModeling", envir = source)
abalone <- data.frame(diameter = source$abalone$Diameter)
stopifnot(nrow(abalone) == 4177, !anyNA(abalone))
dir.create("data", showWarnings = FALSE)
save(abalone, file = "data/abalone.rda", compress = "xz")

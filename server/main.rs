fn main() -> std::process::ExitCode {
    elbow::cli::main()
}

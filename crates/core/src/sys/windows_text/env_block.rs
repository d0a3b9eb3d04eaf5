//! The environment as `CreateProcessW` takes it.

/// Names ignore case, and are ordered by their upper case, one UTF-16 unit at a time.
pub fn env_key(name: &str) -> Vec<u16> {
    let upper = |letter: char| {
        let mut upper = letter.to_uppercase();
        if upper.len() == 1 { upper.next().unwrap_or(letter) } else { letter }
    };
    name.chars().map(upper).collect::<String>().encode_utf16().collect()
}

/// A name may start with `=`: that is how cmd.exe keeps each drive's directory.
pub fn is_env_name(name: &str) -> bool {
    !name.is_empty() && !name.chars().skip(1).any(|letter| letter == '=')
}

/// Adds `SystemRoot` if it is missing, since much of Windows fails without it.
pub fn env_block(env: &[(String, String)], system_root: Option<&str>) -> Vec<u16> {
    let given = env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let mut entries: Vec<_> = given.chain(system_root.map(|root| ("SystemRoot", root))).collect();
    entries.sort_by_cached_key(|(name, _)| env_key(name));
    entries.dedup_by_key(|(name, _)| env_key(name));
    let text: String = entries.iter().map(|(name, value)| format!("{name}={value}\0")).collect();
    let ending: &[u16] = if text.is_empty() { &[0, 0] } else { &[0] };
    text.encode_utf16().chain(ending.iter().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(env: &[(&str, &str)], system_root: Option<&str>) -> String {
        let env: Vec<_> = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        String::from_utf16(&env_block(&env, system_root)).unwrap()
    }

    #[test]
    fn the_block_is_sorted_by_upper_case_and_ends_in_two_nuls() {
        assert_eq!(block(&[("_", "3"), ("B", "2"), ("a", "1")], None), "a=1\0B=2\0_=3\0\0");
        assert_eq!(block(&[], None), "\0\0");
    }

    #[test]
    fn system_root_is_added_only_if_missing() {
        assert_eq!(block(&[], Some("W")), "SystemRoot=W\0\0");
        assert_eq!(block(&[("SYSTEMROOT", "X")], Some("W")), "SYSTEMROOT=X\0\0");
    }

    #[test]
    fn only_the_first_letter_of_a_name_may_be_an_equals_sign() {
        assert!(is_env_name("=C:") && !is_env_name("A=B") && !is_env_name(""));
    }
}
